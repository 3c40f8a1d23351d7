// edition: 2018
// mutations: mizan-mut-if-else-reorder, option-wrap, maybeuninit-wrap
// trap: captures drop in the order of first use, also in async blocks and closures, from a nested closure, through macros and in an index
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
}
impl std::fmt::Display for Noisy {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.0)
    }
}

fn plain(n: usize) -> usize {
    let next = n + 1;
    if next > 1 { next } else { 0 }
}

fn main() {
    let on = plain(1) > 0;
    let (a, b) = (Noisy("block a"), Noisy("block b"));
    drop(async move { if on { a.size() } else { b.size() } });
    let (a, b) = (Noisy("async a"), Noisy("async b"));
    drop(async move || if on { a.size() } else { b.size() });
    let (a, b) = (Noisy("nested a"), Noisy("nested b"));
    drop(move || (|| if on { a.size() } else { b.size() })());
    let (a, b) = (Noisy("consumed a"), Noisy("consumed b"));
    drop(|| if on { drop(a) } else if !on { drop(b) });
    let (a, b) = (Noisy("format a"), Noisy("format b"));
    drop(move || if on { println!("{a}") } else { println!("{:1$}", b, 2) });
    let (a, b) = (Noisy("ignored a"), Noisy("ignored b"));
    drop(move || {
        let _ = a;
        if on { a.size() } else { b.size() }
    });
    let (a, b) = (Noisy("both a"), Noisy("both b"));
    drop(move || if on { a.size() + b.size() } else { b.size() + a.size() });
    let (list, index) = ([(1u8, Noisy("list"))], Noisy("index"));
    drop(move || {
        let byte = list[index.size()].0;
        let again: u8 = list[index.size()].0;
        byte + again
    });
    let (list, index) = ([(1u8, Noisy("typed list"))], Noisy("typed index"));
    drop(move || {
        let byte: u8 = list[index.size()].0;
        byte
    });
    hygiene(on);
}

fn hygiene(on: bool) {
    let (a, b) = (Noisy("macro a"), Noisy("macro b"));
    macro_rules! first { () => { a.size() }; }
    macro_rules! second { () => { b.size() }; }
    let (a, b) = (1, 2);
    drop(move || if on { first!() + a } else { second!() + b });
}
