//! Helpers that reuse the allocation of a box.

use std::{fmt::Debug, ptr};

/// Puts `value` in the box, and returns the box with its earlier contents.
pub fn exchange<T>(slot: Box<T>, value: T) -> (Box<T>, T) {
    let raw = Box::into_raw(slot);
    unsafe {
        let previous = ptr::read(raw);
        *raw = value;
        (Box::from_raw(raw), previous)
    }
}

/// Passes each value through the box, and collects those that come out.
pub fn cycle<T>(mut slot: Box<T>, values: impl IntoIterator<Item = T>) -> (Box<T>, Vec<T>) {
    let mut history = Vec::new();
    for value in values {
        let (next, previous) = exchange(slot, value);
        history.push(previous);
        slot = next;
    }
    (slot, history)
}

/// Describes a step from one value to the next.
pub fn describe<T>(before: &T, after: &T) -> String
where
    T: PartialEq + Debug,
{
    if before == after {
        format!("{:?}", before)
    } else {
        format!("{:?} -> {:?}", before, after)
    }
}
