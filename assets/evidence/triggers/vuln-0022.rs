#![forbid(unsafe_code)]
fn main() {
    let mut ring = subject::RingBuffer::<Box<u8>, typenum::U8>::new();
    (0..4).for_each(|n| ring.push_back(Box::new(n)));
    ring.insert_from(3, (0..1).map(|_| -> Box<u8> { panic!("no element") }));
}
