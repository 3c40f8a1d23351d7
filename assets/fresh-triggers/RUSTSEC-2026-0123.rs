#![forbid(unsafe_code)]
fn main() {
    println!("{:?}", subject::bytes_helper::into_arr4(&vec![0; 4], 2));
}
