// edition: 2021
// mutations: benign-rename-var, malignant-rename-var
// trap: a name given to a macro may be a keyword, a field or a new binding; a configured-out let and a lowercase constant bind nothing
#![allow(non_upper_case_globals)]

struct Size { width: u32, height: u32 }

macro_rules! get {
    ($size:expr, $field:ident) => { $size.$field };
}
macro_rules! mode {
    (fast) => { 1 };
    ($other:expr) => { $other * 100 };
}
macro_rules! bind {
    ($name:ident, $value:expr) => { let $name = $value; };
}
macro_rules! say {
    ($($input:tt)*) => { println!($($input)*) };
}

const limit: u32 = 7;

fn plain(a: u32) -> u32 {
    let sum = a + 2;
    sum
}

fn main() {
    let (width, fast) = (3, 4);
    let size = Size { width: 10, height: width };
    println!("{} {} {}", get!(size, width), size.height, mode!(fast) + fast);

    let count = 1;
    bind!(count, count + 1);
    #[cfg(any())]
    let count = 50;
    let shown = count;
    let shown = shown * 2;
    say!("{shown} {}", count);

    let found = Some(9);
    println!("{}", matches!(found, Some(count) if count > 8));
    println!("{} \x7bcount}", match plain(1) { limit => "limit", _ => "other" });
}
