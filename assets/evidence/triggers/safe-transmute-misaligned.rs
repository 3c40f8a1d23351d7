#![forbid(unsafe_code)]
#[repr(align(4))]
struct Aligned([u8; 8]);
fn main() {
    let bytes = Aligned([0; 8]);
    println!("{:?}", subject::guarded_transmute_pod_many_permissive::<u32>(&bytes.0[1..5]));
}
