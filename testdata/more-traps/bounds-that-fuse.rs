// edition: 2021
// mutations: trait-bound-reorder, explicit-where-to-type-params
// trap: `T:` fuses with a leading `::`, and no bound may follow one that ends in `dyn Trait`
use std::fmt::Debug;

fn show<T:Copy+::std::fmt::Debug>(value: T) {
    println!("{value:?}");
}

fn view<F: Send + Sync + Fn(&u8) -> &dyn Debug, T>(pick: F, value: T) where F: Copy, T: Debug {
    println!("{:?} {value:?}", pick(&1));
}

fn main() {
    show(1);
    view(|byte| byte, 2);
}
