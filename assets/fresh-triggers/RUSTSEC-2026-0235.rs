#![forbid(unsafe_code)]
use std::rc::Rc;
use subject::rancor::Failure;
type Shared = (Rc<[u8]>, Rc<[u8]>);
fn main() {
    let slice: Rc<[u8]> = Rc::from([1, 2, 3, 4]);
    let mut archive = subject::to_bytes::<Failure>(&(slice.clone(), slice)).unwrap();
    archive.shrink_to_fit();
    // The archive ends with the length of the second slice.
    let end = archive.len();
    archive[end - 4] = 200;
    if let Ok(pair) = subject::access::<subject::Archived<Shared>, Failure>(&archive) {
        std::hint::black_box(pair.1[end + 1]);
    }
}
