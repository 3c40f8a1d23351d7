//! Piecewise linear tone curves for small displays.
#![no_std]

/// Evaluates a curve of evenly spaced points at `position`, where 0 is the
/// left edge and 255 the right. An empty curve has no value.
pub fn sample(points: &[u16], position: u8) -> Option<u16> {
    let spans = points.len().checked_sub(1)?;
    let scaled = spans as u64 * u64::from(position);
    let left = (scaled / 255) as usize;
    let weight = scaled % 255;
    let right = (left + 1).min(points.len());
    let low = u64::from(unsafe { *points.as_ptr().add(left) });
    let high = u64::from(unsafe { *points.as_ptr().add(right) });
    Some(((low * (255 - weight) + high * weight) / 255) as u16)
}

/// Maps each pixel through the curve, keeping the top eight bits.
pub fn apply<'a>(points: &[u16], pixels: impl Iterator<Item = &'a mut u8>) {
    for pixel in pixels {
        if let Some(level) = sample(points, *pixel) {
            *pixel = (level >> 8) as u8;
        }
    }
}

/// Tells whether the curve never falls.
pub fn is_rising(points: &[u16]) -> bool {
    let mut index = 1;
    while index < points.len() {
        if points[index] < points[index - 1] {
            return false;
        }
        index += 1;
    }
    true
}
