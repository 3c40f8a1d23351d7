#![forbid(unsafe_code)]
use subject::PinnedVec;
struct NoClone(Box<u8>);
impl Clone for NoClone {
    fn clone(&self) -> Self {
        panic!("cloned")
    }
}
fn main() {
    let mut items = subject::SplitVec::new();
    let source = [NoClone(Box::new(1))];
    let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| items.extend_from_slice(&source)));
    println!("{:?}", items.get(0).map(|item| *item.0));
}
