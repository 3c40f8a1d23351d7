#![forbid(unsafe_code)]
fn main() {
    // The capacity wraps to 0 when it is rounded up.
    let bytes = subject::CryptoVec::new_zeroed(usize::MAX);
    std::hint::black_box(bytes[64]);
}
