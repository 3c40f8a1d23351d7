pub use crate::file_switch::plain::depth;
