#![forbid(unsafe_code)]
fn main() {
    println!("{}", subject::algorithms::div::reciprocal_mg10(1));
}
