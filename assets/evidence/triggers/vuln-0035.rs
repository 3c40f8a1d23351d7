#![forbid(unsafe_code)]
pub fn store(call: &subject::functions::Context<'_>) {
    let _ = call.set_aux(0, std::rc::Rc::new(0u8));
}
fn main() {}
