//! Cuts a byte string into blocks of one size.

mod blocks;

pub use blocks::{Blocks, Padding, checksum, digest};
