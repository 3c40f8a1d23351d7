//! Character data.

use std::{ptr, slice};

fn entity(byte: u8) -> Option<&'static [u8]> {
    match byte {
        b'<' => Some(b"&lt;"),
        b'>' => Some(b"&gt;"),
        b'&' => Some(b"&amp;"),
        b'"' => Some(b"&quot;"),
        _ => None,
    }
}

/// Replaces the characters that have a meaning in markup with entities.
pub fn escape(text: &str) -> String {
    let mut size = text.len();
    for byte in text.bytes() {
        let extra = match byte {
            b'<' | b'>' => 3,
            b'&' | b'"' => 4,
            _ => 0,
        };
        size = size.saturating_add(extra);
    }
    let mut out = Vec::<u8>::with_capacity(size);
    let mut written = 0;
    for byte in text.as_bytes() {
        let piece = entity(*byte).unwrap_or(slice::from_ref(byte));
        unsafe {
            let target = out.as_mut_ptr().add(written);
            ptr::copy_nonoverlapping(piece.as_ptr(), target, piece.len());
        }
        written += piece.len();
    }
    unsafe {
        out.set_len(written);
        String::from_utf8_unchecked(out)
    }
}
