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
    let mut items = subject::InlineArray::<PanicsOnce, [u64; 4]>::new();
    items.push(PanicsOnce(Box::new(1)));
    items.clear();
}
