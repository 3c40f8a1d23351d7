#![forbid(unsafe_code)]
fn main() {
    let mut few: Vec<u8> = Vec::with_capacity(32);
    few.push(1);
    let bytes = subject::guarded_transmute_to_bytes_pod_vec(few);
    println!("{}", bytes.len());
}
