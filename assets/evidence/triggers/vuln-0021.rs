#![forbid(unsafe_code)]
struct NoClone(Box<u8>);
impl Clone for NoClone {
    fn clone(&self) -> Self {
        panic!("no clone")
    }
}
fn main() {
    let mut ring = subject::RingBuffer::<NoClone, typenum::U4>::new();
    ring.push_back(NoClone(Box::new(1)));
    let _copy = ring.clone();
}
