//! Values that travel together.

use std::ptr;

/// An ordered group of values.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch<T> {
    items: Vec<T>,
}

impl<T> Batch<T> {
    /// Gathers values into a batch.
    pub fn gather(values: impl IntoIterator<Item = T>) -> Self {
        let items = values.into_iter().collect();
        Batch { items }
    }

    /// Returns the values.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Replaces each value with the result of `step`, in place.
    pub fn transform(&mut self, mut step: impl FnMut(T) -> T) {
        let count = self.items.len();
        let base = self.items.as_mut_ptr();
        let mut index = 0;
        while index < count {
            unsafe {
                let slot = base.add(index);
                let value = ptr::read(slot);
                ptr::write(slot, step(value));
            }
            index += 1;
        }
        unsafe { self.items.set_len(index) };
    }

    /// Keeps the values that `keep` accepts, and counts the others.
    pub fn select<F>(&mut self, keep: F) -> usize
    where
        F: FnMut(&T) -> bool,
    {
        let before = self.items.len();
        self.items.retain(keep);
        before - self.items.len()
    }
}
