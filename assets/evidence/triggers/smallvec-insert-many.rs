#![forbid(unsafe_code)]
fn main() {
    let mut v: subject::SmallVec<[u32; 1]> = subject::SmallVec::new();
    v.extend(0..4);
    v.insert_many(1, (0..40).filter(|n| n % 2 == 0));
    println!("{}", v.len());
}
