#![forbid(unsafe_code)]
struct NoClone(Box<u8>);
impl Clone for NoClone {
    fn clone(&self) -> Self {
        panic!("cloned")
    }
}
fn main() {
    let mut queue = subject::ArrayQueue::<[Option<NoClone>; 2]>::new();
    queue.push_back(&None).unwrap();
    let _ = queue.push_front(&Some(NoClone(Box::new(1))));
}
