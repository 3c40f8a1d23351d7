// edition: 2024
// mutations: explicit-return, unreachable-panic, mizan-mut-for-to-while, mizan-mut-while-to-loop, mizan-mut-if-else-reorder, option-wrap, maybeuninit-wrap
// trap: in 2024 the temporaries of a tail and of a failed `if let` drop earlier, around locals, parameters and early returns
struct Noisy(&'static str);
impl Drop for Noisy {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}
impl Noisy {
    fn size(&self) -> usize {
        self.0.len()
    }
    fn none(&self) -> Option<u8> {
        None
    }
}

fn tail(_param: Noisy, _: Noisy) -> usize {
    let _local = Noisy("local");
    let size = { Noisy("block tail").size() } + Noisy("operand").size();
    Noisy("tail").size() + size
}

fn early(_param: Noisy) -> Option<u8> {
    let _local = Noisy("before the loop");
    for _ in 0..Noisy("head").size() {
        let _inner = Noisy("in the loop");
        Noisy("tried").none()?;
    }
    Some(0)
}

fn chained(first: bool) {
    let _local = Noisy("before the chain");
    while let Some(_) = Noisy("while let").none() {}
    if first { println!("first") } else if let Some(_) = Noisy("if let").none() { println!("some") } else { println!("none") }
}

fn plain(a: usize) -> usize {
    let b = a + 1;
    b
}

fn main() {
    println!("{}", plain(tail(Noisy("named"), Noisy("unnamed"))));
    println!("{:?}", early(Noisy("param")));
    chained(false);
}
