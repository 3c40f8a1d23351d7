//! One set of settings.

use crate::slot::Slot;
use std::{any::Any, collections::BTreeMap};

/// A map from names to values of any type.
#[derive(Debug, Default)]
pub struct Bag {
    slots: BTreeMap<String, Slot>,
}

impl Bag {
    /// Stores `value` under `name`, in place of any earlier value.
    pub fn store<T: Any>(&mut self, name: &str, value: T) {
        if let Some(slot) = self.slots.get_mut(name) {
            slot.assign(value);
        } else {
            self.slots.insert(name.to_owned(), Slot::hold(value));
        }
    }

    /// Returns the value under `name`, if it is a `T`.
    pub fn lookup<T: Any>(&self, name: &str) -> Option<&T> {
        self.slots.get(name)?.view()
    }

    /// Counts how often the value under `name` was replaced.
    pub fn revision(&self, name: &str) -> Option<u64> {
        self.slots.get(name).map(Slot::revision)
    }

    /// Lists the names that `wanted` accepts.
    pub fn names(&self, wanted: impl Fn(&str) -> bool) -> Vec<&str> {
        let mut found = Vec::new();
        for name in self.slots.keys() {
            if wanted(name) {
                found.push(name.as_str());
            }
        }
        found
    }
}
