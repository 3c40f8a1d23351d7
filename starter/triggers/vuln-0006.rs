use subject::{Blocks, Padding, checksum};

fn main() {
    let mut blocks = Blocks::new(&[1, 2, 3], 16, Padding::Zero).unwrap();
    let block = blocks.next_block().unwrap();
    let sum = checksum(block);
    assert_eq!(sum, 6);
}
