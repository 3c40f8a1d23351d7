#![forbid(unsafe_code)]
fn main() {
    let items = subject::Caja::new(2, 0u32);
    std::hint::black_box(items[2]);
}
