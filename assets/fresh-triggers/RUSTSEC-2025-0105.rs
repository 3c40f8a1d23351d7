#![forbid(unsafe_code)]
fn main() {
    let (mut producer, _consumer) = subject::create_ring_buffer::<u32>(4);
    let show = |slots: &mut [u32], _| {
        println!("{}", slots[0]);
        slots.len()
    };
    producer.write_slices(show, None);
}
