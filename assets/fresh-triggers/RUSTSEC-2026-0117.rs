#![forbid(unsafe_code)]
use image::{GrayImage, Luma};
use subject::geometric_transformations::{warp_into_with, Interpolation};
fn main() {
    let (empty, mut out) = (GrayImage::new(0, 0), GrayImage::new(1, 1));
    warp_into_with(&empty, |_, _| (f32::NAN, f32::NAN), Interpolation::Nearest, Luma([0]), &mut out);
}
