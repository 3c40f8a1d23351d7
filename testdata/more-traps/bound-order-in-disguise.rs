// edition: 2021
// mutations: trait-bound-reorder, explicit-where, explicit-where-to-type-params, impl-trait-to-generic
// trap: the bounds of `impl Trait` are solved after the `where` clause, and a bound without arguments can decide a type through an impl
use std::marker::PhantomData;

trait Reads<W> {}
trait Writes<W> {}
impl<D, W> Reads<W> for D {}
impl<D, W> Writes<W> for D {}

trait Source {}
trait Sink {}
impl<D: Reads<W>, W> Source for (D, W) {}
impl<D: Writes<W>, W> Sink for (D, W) {}

fn argument<A, W>(_: A, _: impl Writes<W>, _: PhantomData<W>) -> usize where A: Reads<W> {
    size_of::<W>()
}
fn hidden<P: Source + Copy + Sink>() -> usize {
    size_of::<P>()
}
fn predicates<A, B, W>() -> usize where B: Writes<W>, A: Reads<W> {
    size_of::<W>()
}
fn configured<A: Reads<W>, #[cfg(all())] B: Writes<W>, W>() -> usize {
    size_of::<W>()
}

fn plain<T: Copy + Send, U>(_: T, _: U, _: impl Copy) where U: Copy {}

fn probe<D: Reads<u8> + Writes<u64> + Copy>(device: D) {
    println!("{}", argument(device, device, PhantomData));
    println!("{}", hidden::<(D, _)>());
    println!("{}", predicates::<D, D, _>());
    println!("{}", configured::<D, D, _>());
}

fn main() {
    probe(());
    plain(1, 2, 3);
}
