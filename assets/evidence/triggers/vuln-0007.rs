#![forbid(unsafe_code)]
#[cfg(not(level = "function"))]
use subject::compact::Vec;
#[cfg(level = "function")]
use subject::Vec;
fn main() {
    drop(Vec::<u8>::with_capacity((1 << 32) + 8));
}
