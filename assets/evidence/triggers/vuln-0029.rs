#![forbid(unsafe_code)]
#[cfg(not(level = "function"))]
use subject::prc::Prc;
#[cfg(level = "function")]
use subject::Prc;
struct ReadsOnDrop<'a>(&'a u64, u8);
impl Drop for ReadsOnDrop<'_> {
    fn drop(&mut self) {
        let n = *self.0;
        println!("{n}")
    }
}
fn main() {
    let owner = Box::new(3);
    let part = Prc::from_rc(&std::rc::Rc::new(ReadsOnDrop(&owner, 0)), |whole| &whole.1);
    drop(owner);
    drop(part);
}
