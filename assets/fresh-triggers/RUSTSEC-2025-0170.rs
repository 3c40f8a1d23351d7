#![forbid(unsafe_code)]
fn main() {
    // Never called: that safe code may hand over any pointer is the fault.
    let _free = |pointer: *mut u8| subject::dealloc(pointer, std::alloc::Layout::new::<u8>());
}
