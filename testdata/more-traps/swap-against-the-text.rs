// edition: 2018
// mutations: mizan-mut-if-else-reorder
// trap: a closure captures from the right of an assignment before the left; and of two branches, the first can decide an inferred type
use std::marker::PhantomData;

struct Noisy(&'static str);
impl Drop for Noisy {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}
fn size(noisy: &Noisy) -> usize {
    noisy.0.len()
}

trait Reads<W> {}
trait Writes<W> {}
impl<D, W> Reads<W> for D {}
impl<D, W> Writes<W> for D {}
struct Word<W>(PhantomData<W>);
impl<W> Word<W> {
    fn read<D: Reads<W>>(&self, _: &D) -> usize {
        std::mem::size_of::<W>()
    }
    fn write<D: Writes<W>>(&self, _: &D) -> usize {
        std::mem::size_of::<W>()
    }
}
fn transfer<D: Reads<u8> + Writes<u64>>(device: D, reads: bool) -> usize {
    let word = Word(PhantomData);
    if reads { word.read(&device) } else { word.write(&device) }
}

fn main() {
    let on = if transfer((), true) > 0 { true } else { false };
    let mut sizes = [0; 16];
    let (a, b) = (Noisy("assigned a"), Noisy("assigned b"));
    drop(move || sizes[size(&a)] = if on { size(&b) } else { size(&a) });
    let (a, b) = (Noisy("added a"), Noisy("added b"));
    drop(move || sizes[size(&a)] += if on { size(&b) } else { size(&a) });
    println!("{}", transfer((), false));
}
