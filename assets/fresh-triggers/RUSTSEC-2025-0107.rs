#![forbid(unsafe_code)]
#[repr(C)]
struct Padded(u8, u64);
fn main() {
    let mut boxed = Vec::with_capacity(1);
    boxed.push(Padded(1, 2));
    println!("{:?}", subject::unsafe_casts::any_as_u8_slice(&boxed[0]));
}
