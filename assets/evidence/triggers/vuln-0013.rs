#![forbid(unsafe_code)]
#[cfg(not(level = "function"))]
use subject::{order::Lsb0, vec::BitVec};
#[cfg(level = "function")]
use subject::{BitVec, Lsb0};
fn main() {
    let mut bits = BitVec::<Lsb0, u8>::with_capacity(4096);
    bits.push(true);
    let boxed = bits.into_boxed_bitslice();
    println!("{}", boxed.as_slice()[0] & 1);
}
