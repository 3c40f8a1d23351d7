#![forbid(unsafe_code)]
fn main() {
    let mut slab = subject::Slab::with_capacity(2);
    slab.insert(1u64);
    let past: u64 = slab[2];
    println!("{past}");
}
