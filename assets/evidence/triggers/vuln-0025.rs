#![forbid(unsafe_code)]
fn main() {
    let mut slab = subject::Slab::with_capacity(2);
    slab.insert(1u64);
    slab.insert(2);
    println!("{}", slab.remove(0));
}
