//! Lists of stages.

use crate::{batch::Batch, report::Report};

enum Stage<'a, T> {
    Map(Box<dyn FnMut(T) -> T + 'a>),
    Filter(Box<dyn FnMut(&T) -> bool + 'a>),
}

/// Stages that run in the order in which they were added.
pub struct Pipeline<'a, T> {
    stages: Vec<(&'a str, Stage<'a, T>)>,
}

impl<'a, T> Pipeline<'a, T> {
    /// Creates a pipeline with no stages.
    pub fn empty() -> Self {
        Pipeline { stages: Vec::new() }
    }

    /// Adds a stage that changes each value.
    pub fn map(mut self, name: &'a str, step: impl FnMut(T) -> T + 'a) -> Self {
        self.stages.push((name, Stage::Map(Box::new(step))));
        self
    }

    /// Adds a stage that lets only some values pass.
    pub fn filter(mut self, name: &'a str, keep: impl FnMut(&T) -> bool + 'a) -> Self {
        self.stages.push((name, Stage::Filter(Box::new(keep))));
        self
    }

    /// Runs every stage on the batch.
    pub fn run(&mut self, batch: &mut Batch<T>) -> Report {
        let mut report = Report::default();
        for (name, stage) in &mut self.stages {
            match stage {
                Stage::Map(step) => batch.transform(step),
                Stage::Filter(keep) => report.removed += batch.select(keep),
            }
            report.stages.push(name.to_string());
        }
        report
    }
}
