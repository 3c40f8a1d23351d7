#![forbid(unsafe_code)]
use subject::{
    vtab::{Module, VTab},
    Connection,
};
pub fn register<T: VTab + 'static>(db: &Connection, module: Box<Module<T>>) {
    db.create_module("gone", &module, None).unwrap();
}
fn main() {}
