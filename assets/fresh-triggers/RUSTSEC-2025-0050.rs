#![forbid(unsafe_code)]
fn main() {
    // A filter hides the length, so the collected vector has room to spare.
    let map: subject::IdMap<Box<u8>> = (0..1).filter(|_| true).map(Box::new).collect();
    drop(map);
}
