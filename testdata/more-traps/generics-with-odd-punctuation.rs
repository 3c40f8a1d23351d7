// edition: 2021
// mutations: explicit-where, explicit-where-to-type-params, trait-bound-reorder, impl-trait-to-generic, rename-lifetime
// trap: bounds may be empty, end in `+`, hold comments or end in half of a `>>`, and a bound on Self is a supertrait
#![deny(warnings)]
use std::fmt::Debug;

fn trailing<T: Debug + Copy +, U:, V>(t: T, _: U, v: V) -> String where U: Copy, V: Debug + Copy +, {
    format!("{:?}{:?}", t, v)
}

fn commented<T: // first
    Debug // between
    + Into<Option<u8>>>(t: T) -> Option<u8>
where // clause
    T: // inside
    Copy, // after
{
    t.into()
}

fn empty_clause<T: Default + Debug>() -> T where {
    T::default()
}

struct Defaulted<T: Copy + Into<u8>= u8>(T);

fn adjoining(out: &mut(impl std::fmt::Write + ?Sized), f: impl Fn(u8) -> u8 + Copy +,) {
    write!(out, "{}", f(1)).unwrap();
}

trait First { fn first(&self) -> u8 { 1 } }
trait Second { fn second(&self) -> u8 { 2 } }
trait Both where Self: First + Second {}
impl First for () {}
impl Second for () {}
impl Both for () {}

struct Plain<'a, T: Debug + Copy>(&'a T) where T: Default;
impl<'a, T: Debug + Copy + Default> Plain<'a, T> {
    fn show<'b>(&'b self, tail: impl Debug) -> String {
        struct Inner<'a>(&'a str);
        format!("{}{:?}{:?}", Inner("=").0, self.0, tail)
    }
}

fn main() {
    let mut line = String::new();
    adjoining(&mut line, |n| n + 1);
    let both: &dyn Both = &();
    println!("{} {:?} {} {}", trailing(1, 2, 3), commented(4u8), empty_clause::<u8>(), Defaulted(5u8).0);
    println!("{} {} {} {}", line, both.first(), both.second(), Plain(&6).show(7));
}
