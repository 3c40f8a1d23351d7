#![forbid(unsafe_code)]
fn shared_between_threads<T: Sync>() {}
fn main() {
    shared_between_threads::<subject::ConstStaticCell<std::rc::Rc<u8>>>();
}
