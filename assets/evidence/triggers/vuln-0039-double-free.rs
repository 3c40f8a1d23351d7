#![forbid(unsafe_code)]
fn main() {
    let mut v: subject::SmallVec<[u64; 2]> = (1..6).collect();
    let same = v.capacity();
    v.grow(same);
}
