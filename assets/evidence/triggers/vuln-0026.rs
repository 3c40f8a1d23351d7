#![forbid(unsafe_code)]
use subject::fam::{FamStruct, FamStructWrapper};
pub fn lie<T: Default + FamStruct>(wrapper: &mut FamStructWrapper<T>) {
    wrapper.as_mut_fam_struct().set_len(1000);
}
fn main() {}
