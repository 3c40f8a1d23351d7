// edition: 2021
// mutations: option-wrap, maybeuninit-wrap, manuallydrop-wrap, repeated-shadowing
// trap: a large value can bear the name of a small type, or come from an operator, a `len` or an alignment
type Page = [u8; 300_000];
static PAGE: Page = [3; 300_000];

mod inline {
    pub struct Vec(pub super::Page);
    impl Vec {
        pub const fn new() -> Vec {
            Vec([1; 300_000])
        }
    }
}

struct Scale;
impl std::ops::Mul<Scale> for u8 {
    type Output = Page;
    fn mul(self, _: Scale) -> Page {
        PAGE
    }
}
impl Scale {
    fn len(&self) -> Page {
        PAGE
    }
}

struct Holder<T>(T);
#[repr(align(131072))]
struct Aligned(u8);

fn named() -> u8 {
    use inline::Vec;
    let list = Vec::new();
    list.0[0]
}
fn operator() -> u8 {
    let product = 2 * Scale;
    product[0]
}
fn method() -> u8 {
    let length = Scale.len();
    length[0]
}
fn held() -> u8 {
    let holder: Holder<Page> = Holder(PAGE);
    holder.0[0]
}
fn aligned() -> u8 {
    let value = Aligned(4);
    value.0
}

fn plain(a: u8) -> u8 {
    let b = a + 1;
    b
}

fn main() {
    let work = || println!("{} {} {} {} {} {}", named(), operator(), method(), held(), aligned(), plain(1));
    std::thread::Builder::new().stack_size(1_000_000).spawn(work).unwrap().join().unwrap();
}
