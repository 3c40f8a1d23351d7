use std::panic::{self, AssertUnwindSafe};
use subject::Batch;

fn main() {
    let mut batch = Batch::gather([String::from("one"), String::from("two")]);
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        batch.transform(|_value| panic::resume_unwind(Box::new("stop")));
    }));
    drop(batch);
    assert!(outcome.is_err());
}
