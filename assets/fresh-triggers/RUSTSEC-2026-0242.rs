#![forbid(unsafe_code)]
fn main() {
    let registry = subject::error::registry::ErrorRegistry::new();
    registry.store(1u8);
    println!("{:?}", registry.get_error::<u64>());
}
