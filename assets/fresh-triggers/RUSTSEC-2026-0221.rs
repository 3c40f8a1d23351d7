#![forbid(unsafe_code)]
fn crosses_threads<T: Send>() {}
fn main() {
    crosses_threads::<subject::__private::StackSlot<'static, std::rc::Rc<u8>>>();
}
