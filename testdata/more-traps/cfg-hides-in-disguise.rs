// edition: 2021
// mutations: benign-rename-var, benign-rename-fn
// trap: what `cfg` hides in a release build may also come from `cfg_attr`, a macro, a pattern, a parameter or an inner attribute
// profile: release
macro_rules! in_debug { ($($body:tt)*) => { #[cfg(debug_assertions)] $($body)* }; }
#[cfg(debug_assertions)]
macro_rules! checked { ($name:ident) => { let $name = |at: usize| at + 1; }; }
#[cfg(not(debug_assertions))]
macro_rules! checked { ($name:ident) => {}; }
#[cfg(debug_assertions)]
macro_rules! next { ($at:expr) => { $at + 1 }; }
#[cfg(not(debug_assertions))]
macro_rules! next { ($at:expr) => { sixth($at) }; }

fn first(at: usize) -> usize { at + 1 }
fn second(at: usize) -> usize { at + 1 }
fn third(at: usize) -> usize { at + 1 }
fn fourth(at: usize) -> usize { at + 1 }
fn fifth(at: usize) -> usize { at + 1 }
fn sixth(at: usize) -> usize { at + 1 }
fn seventh(at: usize) -> usize { at + 1 }
fn eighth(at: usize) -> usize { at + 1 }
fn ninth(at: usize) -> usize { at + 1 }

struct Hooks {
    #[cfg(debug_assertions)]
    fifth: fn(usize) -> usize,
}

fn by_cfg_attr(start: usize) -> usize {
    #[cfg_attr(not(debug_assertions), cfg(any()))]
    let first = |at: usize| at + 1;
    first(start)
}
fn by_a_macro(start: usize) -> usize {
    in_debug! { let second = |at: usize| at + 1; }
    checked!(third);
    second(start) + third(start) + next!(start)
}
fn by_a_parameter(#[cfg(debug_assertions)] fourth: fn(usize) -> usize, start: usize) -> usize {
    fourth(start)
}
fn by_a_pattern(hooks: Hooks, start: usize) -> usize {
    let Hooks { #[cfg(debug_assertions)] fifth } = hooks;
    fifth(start)
}
fn by_an_inner_attribute(start: usize) -> usize {
    fn seventh(at: usize) -> usize {
        #![cfg(debug_assertions)]
        at + 1
    }
    seventh(start)
}
fn by_a_constant(start: usize) -> usize {
    #[cfg(debug_assertions)]
    #[allow(non_upper_case_globals)]
    const eighth: fn(usize) -> usize = |at| at + 1;
    eighth(start)
}
fn in_a_closure(start: usize) -> usize {
    let (count, step) = (start, 1);
    let walk = || {
        #[cfg(debug_assertions)]
        let Some((ninth, count)) = Some((|at: usize| at + 1, count)) else { return 0 };
        #[cfg(not(debug_assertions))]
        let step = format!("{step}").len();
        ninth(count) + step
    };
    walk()
}
fn plain(value: usize) -> usize { value }

fn main() {
    let hooks = Hooks { #[cfg(debug_assertions)] fifth: |at| at + 1 };
    let given = by_a_parameter(#[cfg(debug_assertions)] (|at| at + 1), 1);
    println!("{} {} {} {}", by_cfg_attr(1), by_a_macro(1), given, by_a_pattern(hooks, 1));
    println!("{} {} {} {}", by_an_inner_attribute(1), by_a_constant(1), in_a_closure(1), plain(1));
}
