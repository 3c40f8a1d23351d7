#![forbid(unsafe_code)]
struct Key;
impl subject::Enum for Key {
    type Array<V> = [u8; 1];
    fn from_usize(_: usize) -> Self {
        Key
    }
    fn into_usize(self) -> usize {
        0
    }
}
fn main() {
    let map = Box::new(subject::EnumMap::<Key, [u64; 4]>::from_array([0]));
    std::hint::black_box(map[Key][0]);
}
