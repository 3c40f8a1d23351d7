#![forbid(unsafe_code)]
#[cfg(not(level = "function"))]
use subject::access::{Access, Constant, Map};
#[cfg(level = "function")]
use subject::{Access, Constant, Map};
fn main() {
    let third = Map::new(Constant([7u64; 4]), |all: &[u64; 4]| &all[2]);
    let guard = third.load();
    let value: u64 = *guard;
    println!("{value}");
}
