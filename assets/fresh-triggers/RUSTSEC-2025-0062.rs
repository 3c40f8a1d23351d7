#![forbid(unsafe_code)]
fn main() {
    let mut grid = subject::TooDee::from_vec(2, 2, vec![1u64, 2, 3, 4]);
    drop(grid.remove_col(0));
}
