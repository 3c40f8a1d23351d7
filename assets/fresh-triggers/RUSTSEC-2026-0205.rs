#![forbid(unsafe_code)]
use std::cmp::Ordering;
#[derive(Clone, PartialEq, Eq, PartialOrd)]
struct Key(u8);
impl Ord for Key {
    fn cmp(&self, _: &Self) -> Ordering {
        panic!("compared")
    }
}
fn main() {
    let tree = subject::TreeIndex::new();
    tree.upsert_sync(Key(1), Box::new(1u8));
    let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| tree.upsert_sync(Key(2), Box::new(2))));
    drop(tree);
    // The tree's nodes are freed a few epochs later.
    for _ in 0..4096 {
        subject::Guard::new().accelerate();
    }
}
