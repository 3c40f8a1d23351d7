// edition: 2015
// mutations: benign-blocks, malignant-blocks
// trap: a block must not follow a configured tail or a `return`, enter a const argument, or trip a forbidden lint
#![forbid(warnings, unused_results, trivial_casts, trivial_numeric_casts, unused_qualifications, let_underscore_drop)]

struct Width<const N: usize>;

fn configured() -> u8 {
    #[cfg(all())]
    {
        1
    }












    #[cfg(any())]
    {
        2
    }
}

fn early() -> u8 {
    return helper();












    fn helper() -> u8 { 3 }
}

const fn width<const N: usize>() -> usize {
    let _ = Width::<{












        N
    }>;
    N
}

fn nothing() {}

fn local() -> u8 { impl Local { fn get() -> u8 { #![allow(clippy::all)] 5 } } enum Local {} Local::get() }

fn plain(a: u8) -> u8 {
    a + 1
}

fn main() {
    nothing();
    println!("{} {} {} {} {}", configured(), early(), width::<4>(), local(), plain(5));
}
