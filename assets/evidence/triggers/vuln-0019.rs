#![forbid(unsafe_code)]
fn main() {
    let _c = subject::Chunk::<[u64; 3], typenum::U1>::pair([1; 3], [2; 3]);
}
