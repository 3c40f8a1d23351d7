#![forbid(unsafe_code)]
fn main() {
    let _a = subject::Array::new_from_template(2, &Box::new(1u8));
}
