//! One line of delimited text, split once and read many times.

use std::{ops::Range, slice, str};

/// A line and the places of its fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    text: String,
    spans: Vec<Range<usize>>,
}

impl Row {
    /// Splits `line` at each `separator`.
    pub fn parse(line: impl Into<String>, separator: char) -> Row {
        let text: String = line.into();
        let mut spans = Vec::new();
        let mut start = 0;
        for (at, found) in text.match_indices(separator) {
            spans.push(start..at);
            start = at + found.len();
        }
        spans.push(start..text.len());
        Row { text, spans }
    }

    /// Returns the field at `index`, counting from zero.
    pub fn field(&self, index: usize) -> Option<&str> {
        let span = self.spans.get(index)?;
        unsafe {
            let bytes = slice::from_raw_parts(self.text.as_ptr().add(span.start), span.len());
            Some(str::from_utf8_unchecked(bytes))
        }
    }

    /// Returns the field at `index`, or `fallback` if it is absent or empty.
    pub fn field_or<'a>(&'a self, index: usize, fallback: &'a str) -> &'a str {
        let text = self.field(index).unwrap_or_default();
        if text.is_empty() {
            fallback
        } else {
            text
        }
    }
}
