//! A linked first-in, first-out queue for batches of work.

mod queue;

pub use queue::Queue;
