#![forbid(unsafe_code)]
struct Reader<'a>(&'a [u8]);
impl Drop for Reader<'_> {
    fn drop(&mut self) {
        std::hint::black_box(self.0[0]);
    }
}
fn main() {
    let bytes = vec![1u8; 8];
    let owner = std::rc::Rc::new(Reader(&bytes));
    let projection = subject::prc::Prc::from_rc(&owner, |_| &0u8);
    drop(owner);
    drop(bytes);
    drop(projection);
}
