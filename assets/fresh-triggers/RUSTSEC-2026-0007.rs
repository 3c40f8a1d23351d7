#![forbid(unsafe_code)]
fn main() {
    let mut tail = subject::BytesMut::zeroed(32).split_off(16);
    tail.reserve(usize::MAX - 20);
    tail.extend_from_slice(&[1; 8]);
}
