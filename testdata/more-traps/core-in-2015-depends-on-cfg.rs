// edition: 2015
// mutations: mizan-mut-for-to-while, option-wrap, maybeuninit-wrap, manuallydrop-wrap, unreachable-panic
// trap: whether the root has `std` or `core` depends on a cfg, and `bool` is the user's type
#![cfg_attr(any(), no_std)]
#![allow(non_camel_case_types)]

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
