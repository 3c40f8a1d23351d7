#![forbid(unsafe_code)]
fn main() {
    let _c = subject::Chunk::<[u64; 3], typenum::U0>::unit([1; 3]);
}
