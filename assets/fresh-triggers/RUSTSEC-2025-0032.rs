#![forbid(unsafe_code)]
#![no_std]
pub fn main() {
    let unterminated = [65u16; 2];
    subject::ffi::nstr(unterminated.as_ptr());
}
