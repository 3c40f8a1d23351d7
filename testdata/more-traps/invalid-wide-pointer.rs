// edition: 2021
// mutations: option-wrap
// trap: a raw pointer to a trait object is not valid with every bit pattern: `Option` keeps `None` in a null vtable
use std::fmt::Debug;

struct Handle {
    target: *const dyn Debug,
}

fn bare(all: &mut Vec<*const dyn Debug>, target: *const dyn Debug) {
    let copy = target;
    all.push(copy);
}

fn held(all: &mut Vec<*const dyn Debug>, target: *const dyn Debug) {
    let handle = Handle { target };
    let pair = (handle.target, 1);
    all.push(pair.0);
}

fn generic<T: ?Sized>(all: &mut Vec<*const T>, target: *const T) {
    let copy = target;
    all.push(copy);
}

fn main() {
    let words = [0usize; 2];
    let targets: &[*const dyn Debug] = unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), 1) };
    let mut all = Vec::new();
    bare(&mut all, targets[0]);
    held(&mut all, targets[0]);
    generic(&mut all, targets[0]);
    println!("{}", all.len());
}
