//! The block reader and sums over its output.

use std::{num::NonZeroUsize, ptr};

/// What follows the data in the last block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Padding {
    /// Zero bytes.
    #[default]
    Zero,
    /// A byte of the caller's choice.
    Byte(u8),
    /// The number of added bytes, modulo 256.
    Count,
}

impl Padding {
    fn byte(self, missing: usize) -> u8 {
        match self {
            Padding::Zero => 0,
            Padding::Byte(value) => value,
            Padding::Count => missing as u8,
        }
    }
}

/// A cursor over the blocks of a byte string.
#[derive(Debug, Clone)]
pub struct Blocks<'a> {
    rest: &'a [u8],
    size: NonZeroUsize,
    padding: Padding,
}

impl<'a> Blocks<'a> {
    /// Starts at the beginning of `data`. The size must be at least one.
    pub fn new(data: &'a [u8], size: usize, padding: Padding) -> Option<Self> {
        Some(Blocks {
            rest: data,
            size: NonZeroUsize::new(size)?,
            padding,
        })
    }

    /// Returns the bytes still to be read.
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Returns the number of blocks still to be read.
    pub fn remaining(&self) -> usize {
        self.rest.len().div_ceil(self.size.get())
    }

    /// Returns the next block.
    pub fn next_block(&mut self) -> Option<Vec<u8>> {
        if self.rest.is_empty() {
            return None;
        }
        let size = self.size.get();
        let taken = size.min(self.rest.len());
        let missing = size - taken;
        let filler = self.padding.byte(missing);
        let mut block = Vec::<u8>::with_capacity(size);
        unsafe {
            let start = block.as_mut_ptr();
            ptr::copy_nonoverlapping(self.rest.as_ptr(), start, taken);
            if filler != 0 {
                ptr::write_bytes(start.add(taken), filler, missing);
            }
            block.set_len(size);
        }
        self.rest = &self.rest[taken..];
        Some(block)
    }
}

/// Adds up a block, with an end-around carry.
pub fn checksum(block: impl AsRef<[u8]>) -> u16 {
    let mut total = 0u16;
    for byte in block.as_ref() {
        let (sum, carry) = total.overflowing_add(u16::from(*byte));
        total = if carry { sum + 1 } else { sum };
    }
    total
}

/// Collects the checksum of every block.
pub fn digest<C>(mut blocks: Blocks<'_>) -> C
where
    C: Default + Extend<u16>,
{
    let mut sums = C::default();
    while let Some(block) = blocks.next_block() {
        sums.extend([checksum(block)]);
    }
    sums
}
