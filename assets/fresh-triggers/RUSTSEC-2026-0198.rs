#![forbid(unsafe_code)]
fn main() {
    let mut report = subject::Report::new(std::fmt::Error).attach_opaque(vec![1u8; 8]).attach_opaque(());
    // The fix lends one frame at a time, so it rejects only this line.
    let mut frames = Vec::<&mut subject::Frame>::from_iter(report.frames_mut());
    let outer = frames.remove(0);
    let bytes = frames[0].downcast_ref::<Vec<u8>>().unwrap().as_slice();
    *outer.sources_mut()[0].downcast_mut::<Vec<u8>>().unwrap() = Vec::new();
    std::hint::black_box(bytes[0]);
}
