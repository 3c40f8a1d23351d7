#![forbid(unsafe_code)]
fn main() {
    let mut a = subject::Array::<u64>::new(3);
    a[3] = 1;
}
