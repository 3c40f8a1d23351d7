#![forbid(unsafe_code)]
fn main() {
    let mut slab = subject::Slab::with_capacity(4);
    slab.insert(1u64);
    println!("{}", slab.get_disjoint_mut([2]).is_ok());
}
