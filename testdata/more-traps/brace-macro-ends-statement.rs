// edition: 2021
// mutations: explicit-return, arithmetic-identity, unreachable-panic
// trap: a macro in braces is a whole statement, so what follows it is not its operand or its arguments
macro_rules! note {
    ($text:expr) => { println!("{}", $text); };
}

fn minus() -> i32 {
    note! { "minus" }
    -1
}

fn pair() -> (u8, u8) {
    note! { "pair" }
    (1, 2)
}

fn through(slot: &mut u8) -> u8 {
    note! { "through" }
    *slot
}

fn documented() -> u8 {
    //! Belongs to the function.
    #![allow(unused_variables)]
    /*! So does this. */
    //! And this.
    /// But not this.
    const FOUR: u8 = 4;
    FOUR
}

fn plain(n: u8) -> u8 {
    n + 1
}

fn main() {
    println!("{} {:?} {} {} {}", minus(), pair(), through(&mut 3), documented(), plain(1));
}
