#![forbid(unsafe_code)]
#[repr(align(64))]
struct Wide(u8);
fn main() {
    let mut a = subject::InlineArray::<Wide, [Wide; 3]>::new();
    a.push(Wide(1));
    println!("{}", a[0].0);
}
