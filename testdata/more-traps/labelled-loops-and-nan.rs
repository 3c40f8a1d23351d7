// edition: 2015
// mutations: mizan-mut-for-to-while, mizan-mut-if-else-reorder, option-wrap, explicit-return
// trap: a label must survive two loop rewrites, a negation must cover a whole `||`, and `raw` and `try` are only names
#![allow(deprecated)]

fn rows(g: &[[u8; 2]]) -> u32 { let mut t = 0; 'rows: for r in g { for k in 0..2 { if r[k] == 0 { continue 'rows; } t += r[k] as u32; } } t }

fn mode(load: f64, idle: bool) -> u8 { if load < 0.5 || idle { 1 } else { 2 } }

fn after_first(raw: Vec<u8>) -> usize { let tail = &raw[1..]; tail.len() }

fn plain(s: &str) -> Result<u8, std::num::ParseIntError> { let n = try!(s.parse()); Ok(n) }

fn main() {
    println!("{} {} {}", rows(&[[1, 2], [0, 9], [3, 0]]), mode(std::f64::NAN, false), mode(0.9, true));
    println!("{} {:?}", after_first(vec![1, 2, 3]), plain("7"));
}
