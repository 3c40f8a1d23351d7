//! Named settings of any type, in layers.

mod bag;
mod layers;
mod slot;

pub use bag::Bag;
pub use layers::Layers;
