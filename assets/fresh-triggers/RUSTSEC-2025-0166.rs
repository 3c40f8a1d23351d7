#![forbid(unsafe_code)]
fn main() {
    let mut items = Box::new(subject::StackVec::<[u64; 1]>::new());
    items.length = 3;
    println!("{:?}", items.pop());
}
