#![forbid(unsafe_code)]
use subject::{buffer::Buffer, spsc::spsc_queue, Producer};
struct TooShort(Vec<u64>);
impl Buffer<u64> for TooShort {
    fn size(&self) -> usize {
        4
    }
    fn at(&self, index: usize) -> *const u64 {
        self.0.as_ptr().wrapping_add(index)
    }
    fn at_mut(&mut self, index: usize) -> *mut u64 {
        self.0.as_mut_ptr().wrapping_add(index)
    }
}
fn main() {
    let (tx, _rx) = spsc_queue(TooShort(vec![0]));
    let _ = (tx.push(1), tx.push(2));
}
