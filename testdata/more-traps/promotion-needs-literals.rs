// edition: 2021
// mutations: arithmetic-identity
// trap: a borrowed index or quotient is promoted to a constant only with literal operands, and casts type literals through blocks
#![allow(overflowing_literals, unused_unsafe)]

const TEN: i32 = 10;

fn promoted() -> [&'static i32; 4] {
    [&[7, 8, 9][1], &(TEN % 3), &(10 / -1), &(4 + TEN / (2))]
}

fn by_pattern() -> &'static i32 {
    let ref third = 9 / 3;
    third
}

fn raw() -> *const i32 {
    &(TEN / 5)
}

fn plain(n: u64) -> u64 {
    n / 4 + 1
}

fn main() {
    let wide = ({ { 0x1_0000_0000 } } as u64, unsafe { 5_000_000_000 } as i64, !0x8000_0000 as u64, -(0x8000_0001) as i64);
    let branches = (if plain(0) > 0 { 0x8000_0000 } else { 1 } as u64, match plain(0) { _ => 0x8000_0000 } as u64, 'b: { 0x8000_0000 } as u64);
    println!("{:?}", branches);
    let pointer = raw();
    println!("{:?} {} {:?}", promoted(), by_pattern(), wide);
    println!("{} {}", unsafe { *pointer }, plain(9));
}
