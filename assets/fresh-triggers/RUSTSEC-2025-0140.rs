#![forbid(unsafe_code)]
use std::io::Write;
fn main() {
    let mut text = subject::parse::TimeBuf::default();
    // The first byte of a character that needs four.
    text.write_all(&[0xf0]).unwrap();
    println!("{:?}", text.as_str().chars().next());
}
