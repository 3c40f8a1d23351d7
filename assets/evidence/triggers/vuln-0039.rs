#![forbid(unsafe_code)]
fn main() {
    let mut v: subject::SmallVec<[u64; 2]> = (1..6).collect();
    v.truncate(2);
    v.grow(2);
    println!("{}", v.iter().sum::<u64>());
}
