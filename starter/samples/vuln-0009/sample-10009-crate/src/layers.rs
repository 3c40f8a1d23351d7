//! Settings that override one another.

use crate::bag::Bag;
use std::any::Any;

/// A stack of bags, in which later ones win.
#[derive(Clone, Debug, Default)]
pub struct Layers<'a> {
    bags: Vec<&'a Bag>,
}

impl<'a> Layers<'a> {
    /// Puts a bag on top.
    pub fn overlay(&mut self, bag: &'a Bag) {
        self.bags.push(bag);
    }

    /// Returns the topmost `T` under `name`, or the default of that type.
    pub fn resolve<T>(&self, name: &str) -> T
    where
        T: Any + Clone + Default,
    {
        let mut depth = self.bags.len();
        while depth > 0 {
            depth -= 1;
            if let Some(value) = self.bags[depth].lookup::<T>(name) {
                return value.clone();
            }
        }
        T::default()
    }
}
