//! A function whose name starts with `go` can be renamed. One that starts with `stay` cannot.
//!
//! ```
//! #[macro_use] extern crate world;
//! # use world::{go_free, Stack};
//! let go_free = go_free("é😀".len()) + call!();
//! assert_eq!(Stack(vec![1]).len() + vec![go_free].len(), 102);
//! "1".parse::<u8>()?;
//! # Ok::<(), std::num::ParseIntError>(())
//! ```
#![doc = include_str!("../README.md")]
#![deny(warnings)]

mod inner;
pub use inner::{go_aliased as alias, go_exported};

pub struct Stack(pub Vec<u8>);

impl std::ops::Deref for Stack {
    type Target = Vec<u8>;
    fn deref(&self) -> &Vec<u8> { &self.0 }
}

impl Stack {
    pub fn len(&self) -> usize { self.0.len() + 100 }

    #[deprecated(
        note = "old"
    )]
    pub fn go_deprecated(&self) -> u32 { line!() }
}

/// ```
/// extern crate world as planet;
/// fn main() { assert_eq!(planet::go_free(1), 2); }
/// ```
///
/// ```compile_fail
/// world::stay_in_failing_doctest(1);
/// ```
pub fn go_free(n: usize) -> usize { n + alias() }

pub fn stay_in_failing_doctest() {}
pub fn stay_in_readme() {}

pub fn go_from_macro() -> usize { 0 }
pub fn stay_in_unused_rule() -> usize { 0 }

#[macro_export]
macro_rules! call {
    () => { $crate::go_from_macro() };
    (other) => { $crate::stay_in_unused_rule() };
}

pub fn go_call() -> usize { call!() }

pub struct Hooks { pub go_tick: fn() -> u8 }
fn go_tick() -> u8 { 4 }
pub const HOOKS: Hooks = Hooks { go_tick };

#[cfg(target_pointer_width = "16")]
pub fn go_twin() -> u8 { 2 }
#[cfg(not(target_pointer_width = "16"))]
pub fn go_twin() -> u8 { 8 }

pub fn stay_used_elsewhere() {}

/// ```
/// use world::stay_unchecked;
/// stay_unchecked();
/// ```
#[cfg(target_pointer_width = "16")]
pub fn stay_unchecked() { stay_used_elsewhere() }

#[cfg(not(target_pointer_width = "16"))]
pub fn stay_replaced() {}
#[cfg(target_pointer_width = "16")]
pub use core::hint::spin_loop as stay_replaced;

#[no_mangle]
pub extern "C" fn stay_linked() {}

macro_rules! stringify_call {
    ($e:expr) => {{ $e; stringify!($e) }};
}

pub trait Named {
    fn stay_of_trait(&self) -> &'static str { stringify_call!(stay_shown()) }
}

fn stay_shown() {}

#[test]
fn stay_a_test() {
    assert_eq!(go_twin(), 8);
}
