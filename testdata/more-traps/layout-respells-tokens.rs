// edition: 2021
// mutations: format-compact, format-expanded
// trap: rustfmt also joins, splits, adds and drops tokens: braces of arms and closures, `& &`, `>>`, one-element tuples, empty lists
#![allow(unused, redundant_semicolons, missing_abi)]
use std::{fmt::{Debug}, io::{}, mem::{self}};

extern fn idle<>() where { }

fn plain(a: u8,   b: u8) -> u8 { a   +   b }

struct Holder<F> { the_function_that_is_held: F }

fn nested(the_first_and_rather_long_parameter: std::collections::HashMap<std::string::String, std::vec::Vec<std::option::Option<std::boxed::Box<u8>>>>) -> usize {
    the_first_and_rather_long_parameter.len()
}

fn main() {
    let one = (
        plain(1, 2),
    );;
    let (
        only,
    ) = one;
    let grouped = (
        plain(100000u32.count_ones() as u8, 200000u32.count_ones() as u8)
    );
    let deep = & &((1, 2), 3);
    let make = || { Holder { the_function_that_is_held: || plain(deep.0 .0, deep.0.1).wrapping_add(only).wrapping_mul(grouped) } };
    let picked = match only {
        | 0 => { 1 }
        3 => { match grouped { 0 => { 5 }, _ => 6 } } // the inner one decides
        _ => { return }
    };
    let list = [
        1, // first
        2 // last
    ];
    println!("{:?} {:?} {} {} {:?}", one, grouped, (make().the_function_that_is_held)(), picked, list);
    println!("{}", nested(Default::default()));
}
