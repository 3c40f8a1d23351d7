// edition: 2021
// mutations: benign-rename-fn, malignant-rename-fn
// trap: inside a function, calls of its own name may be recursion or another type's method; a missed one falls to a glob import or a trait
#![deny(warnings)]

struct Chain { items: Vec<u8>, next: Option<Box<Chain>> }

trait Measured { fn len(&self) -> usize { 1000 } }
impl Measured for Chain {}

impl Chain {
    fn len(&self) -> usize {
        self.items.len() + self.next.as_deref().map_or(0, |rest| rest.len())
    }
}

mod spare {
    pub fn depth(_: u32) -> u32 { 500 }
    pub fn unit() -> u32 { 1 }
}
use spare::*;

fn depth(n: u32) -> u32 {
    if n == 0 { 0 } else { unit() + depth(n - 1) }
}

#[cfg(target_pointer_width = "16")]
fn width() -> u8 { 2 }
#[cfg(not(target_pointer_width = "16"))]
fn width() -> u8 { 8 }

struct Left;
struct Right;
impl Left { fn side() -> char { 'l' } }
impl Right { fn side() -> char { 'r' } }
macro_rules! side_of {
    ($t:ty) => { <$t>::side() };
}

fn plain(a: u32) -> u32 {
    a + 1
}

fn main() {
    use spare::depth as spare_depth;
    let chain = Chain { items: vec![1, 2], next: Some(Box::new(Chain { items: vec![3], next: None })) };
    println!("{} {} {} {}", chain.len(), Measured::len(&chain), depth(3), spare_depth(3));
    println!("{} {} {} {}", width(), side_of!(Left), side_of!(Right), plain(1));
}
