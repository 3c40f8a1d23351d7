use subject::Bag;

fn main() {
    let mut bag = Bag::default();
    bag.store("size", [1u64, 2]);
    bag.store("size", 3u64);
    let second = bag.lookup::<[u64; 2]>("size").map(|pair| pair[1]);
    assert_eq!(second, None);
}
