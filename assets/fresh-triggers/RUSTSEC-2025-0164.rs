#![forbid(unsafe_code)]
fn main() {
    println!("{}", subject::delaunay::triangle::DTriangle::new().neighbor_by_order(3));
}
