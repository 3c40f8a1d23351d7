#![forbid(unsafe_code)]
fn main() {
    println!("{:p}", subject::Shared::<[std::mem::MaybeUninit<u8>]>::null());
}
