use subject::exchange;

fn main() {
    let slot = Box::new(String::from("first"));
    let (slot, previous) = exchange(slot, String::from("second"));
    drop(previous);
    assert_eq!(*slot, "second");
}
