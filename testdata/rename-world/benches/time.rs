fn main() { world::go_call(); }
