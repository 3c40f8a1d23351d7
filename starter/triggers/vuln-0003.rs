use subject::Row;

fn main() {
    let row = Row::parse("north,south", ',');
    let first = row.field(0);
    drop(row);
    println!("{:?}", first);
}
