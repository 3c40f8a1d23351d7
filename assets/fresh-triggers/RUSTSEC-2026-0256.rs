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
    let mut ring = subject::FixedCircularBuffer::<Bomb, 2>::new();
    ring.push_back(Bomb(Box::new(1)));
    ring.truncate_back(0);
}
