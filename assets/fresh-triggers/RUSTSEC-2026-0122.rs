#![forbid(unsafe_code)]
/// Panics when it is dropped, unless the thread is unwinding already.
struct Bomb(Box<u8>);
impl Drop for Bomb {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            panic!("dropped");
        }
    }
}
fn main() {
    let mut items = subject::util::InlineVec::<Bomb, 2>::new();
    items.push(Bomb(Box::new(1)));
    items.clear();
}
