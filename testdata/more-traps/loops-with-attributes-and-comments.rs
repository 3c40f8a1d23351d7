// edition: 2018
// mutations: mizan-mut-for-to-while, mizan-mut-while-to-loop, mizan-mut-if-else-reorder
// trap: line comments between the parts of a header, inner attributes, struct literals in a head and a break in a condition
#![deny(warnings)]

fn plain() -> u8 {
    let mut n = 0;
    for k in 0..3 { n += k; }
    while n < 9 { n *= 2; }
    if n > 10 { 1 } else { 2 }
}

fn main() {
    'outer // label
    : for // pattern
    (a, _b) // in
    in // head
    vec![(1, 2), (3, 4)] // body
    {
        #![allow(unused_variables)]
        if // condition
        a == 1 // then
        { println!("one") } // else
        else // chain
        if a == 3 { continue 'outer } // last
        else { println!("never") }
    }
    for n in (std::ops::Range { start: 0, end: 2 }) { println!("{}", n) }
    #[cfg(any())]
    for n in missing() {}
    let mut turns = 0;
    'turns: while // condition
    { turns += 1; if turns > 2 { break 'turns; } true } // body
    {
        #![allow(unused_variables)]
        let ignored = turns;
    }
    let each = |to| for&n in&[1, to] { println!("{}", n) };
    each(5);
    if!(turns == 3){println!("no")}else{println!("yes")}
    println!("{} {}", turns, plain());
}
