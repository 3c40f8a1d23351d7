#![forbid(unsafe_code)]
fn main() {
    println!("{}", subject::tree::Tree::new(0u8, 8).node(1000).value);
}
