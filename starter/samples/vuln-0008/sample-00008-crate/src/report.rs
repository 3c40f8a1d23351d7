//! The outcome of a run.

/// What a pipeline did to a batch.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Report {
    /// The names of the stages that ran.
    pub stages: Vec<String>,
    /// How many values were filtered out.
    pub removed: usize,
}

impl Report {
    /// Describes the run in one line.
    pub fn summary(&self) -> String {
        let path = self.stages.join(" > ");
        if self.removed == 0 {
            path
        } else {
            format!("{} ({} removed)", path, self.removed)
        }
    }
}
