#![forbid(unsafe_code)]
fn main() {
    let mut slab = subject::Slab::new();
    slab.insert(());
    slab.insert(());
}
