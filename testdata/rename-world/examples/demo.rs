fn main() { println!("{}", world::go_exported(2)); }
