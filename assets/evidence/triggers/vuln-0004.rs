#![forbid(unsafe_code)]
fn main() {
    let mut v = subject::compact::Vec::with_capacity(2);
    v.push(5u32);
    v.remove(9);
}
