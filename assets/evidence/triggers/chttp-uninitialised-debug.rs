#![forbid(unsafe_code)]
fn main() {
    println!("{:?}", subject::Buffer::with_capacity(8));
}
