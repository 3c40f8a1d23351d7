// edition: 2021
// mutations: format-compact, format-expanded
// trap: a macro with a standard name may be the crate's own, `assert!` quotes nested macros as written, and a trailing comma picks an arm
macro_rules! vec {
    ($($item:expr),*) => { "bare" };
    ($($item:expr,)*) => { "trailing" };
}

macro_rules! format {
    ($($token:tt)*) => { stringify!($($token)*) };
}

fn plain(a: u8,   b: u8) -> u8 { a   +   b }

fn main() {
    let short = vec![
        1,
        2,
    ];
    let long = vec![1111111111111111111111111111111u128, 2222222222222222222222222222222u128, 3333333333333333333333333333333u128];
    println!("{} {} {}", short, long, format!(1+2 , ( 3 )));
    println!("{}",   stringify!(x.y( 1 ,2 )));
    std::panic::set_hook(Box::new(|_| {}));
    let failure = std::panic::catch_unwind(|| assert!(matches!(plain(1,2),4|5))).unwrap_err();
    println!("{:?}", failure.downcast_ref::<&str>());
}
