#![forbid(unsafe_code)]
#![no_std]
#[cfg(not(level = "function"))]
use subject::ffi::nstr;
#[cfg(level = "function")]
use subject::nstr;
pub fn main() {
    let unterminated = [65u16; 2];
    nstr(unterminated.as_ptr());
}
