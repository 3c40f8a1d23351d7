#![forbid(unsafe_code)]
fn crosses_threads<T: Send + Sync>() {}
fn main() {
    crosses_threads::<subject::Array<std::rc::Rc<u8>>>();
}
