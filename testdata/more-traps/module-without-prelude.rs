// edition: 2018
// mutations: mizan-mut-for-to-while, option-wrap, maybeuninit-wrap, manuallydrop-wrap, unreachable-panic
// trap: a module has no prelude, not even the names of crates, and `bool` is the user's type
#![allow(non_camel_case_types)]

#[no_implicit_prelude]
mod plain {
    pub struct bool(pub u8);

    pub fn total(limit: u8) -> bool {
        let mut sum = 0;
        for n in 0..limit {
            sum += n;
        }
        bool(sum)
    }
}

fn main() {
    println!("{}", plain::total(4).0);
}
