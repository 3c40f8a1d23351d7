//! The output window of the decoder.

use std::{error, fmt};

/// One instruction of a compressed stream.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// Bytes to append as they are.
    Literal(&'a [u8]),
    /// A run of earlier output.
    Match { distance: usize, count: usize },
}

/// Why a stream was rejected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Error {
    /// A match does not start inside the output.
    Distance,
    /// The output would exceed its limit.
    Limit,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Distance => f.write_str("bad match distance"),
            Error::Limit => f.write_str("output limit reached"),
        }
    }
}

impl error::Error for Error {}

/// The bytes decoded so far.
#[derive(Debug)]
pub struct Window {
    bytes: Vec<u8>,
    limit: usize,
}

impl Window {
    /// Creates a window that takes up to `limit` bytes.
    pub fn new(limit: usize) -> Window {
        let bytes = Vec::new();
        Window { bytes, limit }
    }

    fn admit(&self, count: usize) -> Result<(), Error> {
        if count <= self.limit - self.bytes.len() {
            Ok(())
        } else {
            Err(Error::Limit)
        }
    }

    /// Appends bytes as they are.
    pub fn literal(&mut self, data: impl AsRef<[u8]>) -> Result<(), Error> {
        let data = data.as_ref();
        self.admit(data.len())?;
        self.bytes.extend_from_slice(data);
        Ok(())
    }

    /// Appends `count` bytes, starting `distance` bytes before the end.
    pub fn repeat(&mut self, distance: usize, count: usize) -> Result<(), Error> {
        let end = self.bytes.len();
        if distance == 0 || distance > end {
            return Err(Error::Distance);
        }
        self.admit(count)?;
        let source = unsafe { self.bytes.as_ptr().add(end - distance) };
        self.bytes.reserve(count);
        let target = unsafe { self.bytes.as_mut_ptr().add(end) };
        let mut done = 0;
        while done < count {
            unsafe { target.add(done).write(source.add(done).read()) };
            done += 1;
        }
        unsafe { self.bytes.set_len(end + count) };
        Ok(())
    }

    /// Returns the output.
    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }
}

/// Decodes a whole stream into at most `limit` bytes.
pub fn expand<'a, I>(tokens: I, limit: usize) -> Result<Vec<u8>, Error>
where
    I: IntoIterator<Item = Token<'a>>,
{
    let mut window = Window::new(limit);
    for token in tokens {
        match token {
            Token::Literal(data) => window.literal(data)?,
            Token::Match { distance, count } => window.repeat(distance, count)?,
        }
    }
    Ok(window.finish())
}
