//! Expands streams of literals and back references.

mod window;

pub use window::{expand, Error, Token, Window};
