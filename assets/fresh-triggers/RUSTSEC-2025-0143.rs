#![forbid(unsafe_code)]
fn main() {
    // A pointer to 64 bytes of data, which do not follow it.
    let words = Vec::leak(vec![subject::word(1, 0, 0, 0, 2, 2, 0, 0)]);
    let constant = subject::constant::Reader::<subject::data::Owned> { phantom: std::marker::PhantomData, words };
    std::hint::black_box(constant.get().unwrap()[0]);
}
