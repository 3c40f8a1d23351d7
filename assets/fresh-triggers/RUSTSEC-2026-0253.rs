#![forbid(unsafe_code)]
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
static ARMED: AtomicBool = AtomicBool::new(true);
#[derive(PartialEq, Eq, Hash)]
struct Key(u8);
impl Drop for Key {
    fn drop(&mut self) {
        if ARMED.swap(false, Ordering::Relaxed) {
            panic!("dropped");
        }
    }
}
fn main() {
    let mut cache = subject::LruCache::unbounded();
    cache.put(Key(1), 1);
    let wanted = Key(1);
    let _ = catch_unwind(AssertUnwindSafe(|| cache.pop(&wanted)));
    cache.put(Key(2), 2);
}
