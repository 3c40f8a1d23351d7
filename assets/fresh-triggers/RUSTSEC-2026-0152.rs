#![forbid(unsafe_code)]
use subject::IntoRef;
fn main() {
    let handle = IntoRef::into_ref(subject::LocalHeapRB::from(vec![0u8; 4]));
    drop(vec![handle; 5]);
}
