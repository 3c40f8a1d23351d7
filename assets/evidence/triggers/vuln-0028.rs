#![forbid(unsafe_code)]
use std::panic::{catch_unwind, AssertUnwindSafe};
use subject::unsync::Lazy;
fn main() {
    let lazy: Lazy<u8> = Lazy::new(|| panic!("first try"));
    let _ = catch_unwind(AssertUnwindSafe(|| *Lazy::force(&lazy)));
    Lazy::force(&lazy);
}
