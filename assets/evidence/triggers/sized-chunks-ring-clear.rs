#![forbid(unsafe_code)]
struct PanicsOnce(Box<u8>);
impl Drop for PanicsOnce {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            panic!("in drop")
        }
    }
}
fn main() {
    let mut items = subject::RingBuffer::<PanicsOnce, typenum::U4>::new();
    items.push_back(PanicsOnce(Box::new(1)));
    items.clear();
}
