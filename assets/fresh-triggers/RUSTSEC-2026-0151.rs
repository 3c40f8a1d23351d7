#![forbid(unsafe_code)]
fn main() {
    let mut grid = subject::AlignedGrid::<u8>::with_alloc_tracker(1 << 32, 1 << 32, None).unwrap();
    *grid.as_subgrid_mut().get_mut(40, 0) = 1;
}
