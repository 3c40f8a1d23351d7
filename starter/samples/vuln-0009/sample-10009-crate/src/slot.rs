//! Storage for one value.

use std::any::{Any, TypeId};

/// A boxed value and its history.
#[derive(Debug)]
pub struct Slot {
    value: Box<dyn Any>,
    kind: TypeId,
    revision: u64,
}

impl Slot {
    /// Creates a slot around `value`.
    pub fn hold<T: Any>(value: T) -> Slot {
        Slot {
            value: Box::new(value),
            kind: TypeId::of::<T>(),
            revision: 0,
        }
    }

    /// Replaces the value.
    pub fn assign<T: Any>(&mut self, value: T) {
        let revision = self.revision.wrapping_add(1);
        *self = Slot::hold(value);
        self.revision = revision;
    }

    /// Returns the value, if it is a `T`.
    pub fn view<T: Any>(&self) -> Option<&T> {
        if self.kind == TypeId::of::<T>() {
            let raw: *const dyn Any = &*self.value;
            Some(unsafe { &*raw.cast::<T>() })
        } else {
            None
        }
    }

    /// Counts how often the value was replaced.
    pub fn revision(&self) -> u64 {
        self.revision
    }
}
