// edition: 2021
// mutations: option-wrap, maybeuninit-wrap, manuallydrop-wrap, repeated-shadowing
// trap: a build, but no check, rejects an overflow of constants unless it sees through the `let` that the branch is dead
const LEN: usize = 0;

fn last() -> usize {
    let count = LEN;
    if count > 0 { LEN - 1 } else { 0 }
}

fn share(total: usize) -> usize {
    let parts = LEN;
    let is_split = parts != 0;
    let doubled = total * 2;
    if is_split { doubled / LEN } else { doubled }
}

fn main() {
    println!("{} {}", last(), share(4));
}
