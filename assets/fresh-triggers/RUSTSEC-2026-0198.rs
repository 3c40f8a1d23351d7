#![forbid(unsafe_code)]
fn main() {
    let mut report = subject::Report::new(std::fmt::Error).attach_opaque(vec![1u8; 8]).attach_opaque(());
    let mut frames = report.frames_mut();
    let outer = frames.next().unwrap();
    let bytes = frames.next().unwrap().downcast_ref::<Vec<u8>>().unwrap().as_slice();
    *outer.sources_mut()[0].downcast_mut::<Vec<u8>>().unwrap() = Vec::new();
    std::hint::black_box(bytes[0]);
}
