#![forbid(unsafe_code)]
fn main() {
    let _m = subject::ds::matrix::Matrix::<Box<u8>>::new(2, 2);
}
