#![forbid(unsafe_code)]
fn main() {
    let mut seven = subject::InlineArray::<u64, [u64; 8]>::new();
    (0..7).for_each(|n| seven.push(n));
    let _one = subject::Chunk::<u64, typenum::U1>::from(&mut seven);
}
