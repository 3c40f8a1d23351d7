#![forbid(unsafe_code)]
fn is_send<T: Send>() {}
pub fn any_buffer<B: subject::buffer::Buffer<std::rc::Rc<u8>>>() {
    is_send::<subject::spsc::SPSCConsumer<std::rc::Rc<u8>, B>>();
}
fn main() {}
