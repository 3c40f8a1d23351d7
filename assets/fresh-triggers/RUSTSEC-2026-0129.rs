#![forbid(unsafe_code)]
fn main() {
    let draws = subject::clustering::Clusterings::from_i32_column_major_order(&[7, 8, 9], 2);
    println!("{}", draws.label(1, 0));
}
