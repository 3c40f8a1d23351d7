//! Builds small markup documents and prints them.

mod element;
mod render;
mod text;

pub use element::{Element, Node};
pub use render::{render, render_all};
pub use text::escape;
