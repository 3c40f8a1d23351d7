//! Runs batches of values through a list of named stages.

mod batch;
mod pipeline;
mod report;

pub use batch::Batch;
pub use pipeline::Pipeline;
pub use report::Report;
