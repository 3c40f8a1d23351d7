//! Doctests that are not plain comments. A name that starts with `go_` can be renamed, one with `stay_` cannot.
#![doc = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/README.md"))]

// A file that is not there holds no doctest.
#[cfg(any())]
doc_comment::doctest!("../MISSING.md");

#[cfg_attr(not(miri), doc = "```")]
#[cfg_attr(miri, doc = "```ignore")]
/// assert_eq!(t::Counter.go_method(), t::go_fenced());
/// ```
///
/// Prose.
///
/// ```
/// t::go_second_block();
/// ```
pub fn go_fenced() -> u8 { 1 }
pub fn go_second_block() {}
pub struct Counter;
impl Counter {
    pub fn go_method(&self) -> u8 { 1 }
}

#[doc = "~~~\nuse t::*;\ngo_literal();\n~~~"]
#[doc = r#"```
assert_eq!(t::go_raw(), "a");
```"#]
pub fn go_literal() {}
pub fn go_raw() -> &'static str { "a" }

/// ```
#[doc = "assert_eq!(t::stay_escaped(), \"a\");"]
#[cfg_attr(unix, doc = "t::stay_conditional();")]
/// ```
pub fn stay_escaped() -> &'static str { "a" }
pub fn stay_conditional() {}

/// ```
#[doc = include_str!("example.txt")]
#[doc = concat!("t::stay_", "joined();")]
/// ```
pub fn stay_included() -> u8 { 1 }
pub fn stay_joined() {}
pub fn stay_readme() {}

#[doc = include_str!("fence.txt")]
/// t::stay_after_file();
/// ```
pub fn stay_after_file() {}

macro_rules! open { () => { "```" }; }
#[doc = open!()]
/// t::stay_after_macro();
/// ```
pub fn stay_after_macro() {}

macro_rules! example {
    ($owner:ident, $name:ident) => {
        /// ```
        #[doc = concat!("t::", stringify!($name), "();")]
        /// ```
        pub struct $owner;
    };
}
macro_rules! pass_on { ($($input:tt)*) => { example!($($input)*); }; }
pass_on!(Stringified, stay_stringified);
pub fn stay_stringified() {}

macro_rules! fenced {
    ($(#[$line:meta])* $owner:ident) => {
        /// ```
        $(#[$line])*
        /// ```
        pub struct $owner;
    };
}
fenced! {
    /// t::stay_wrapped();
    Wrapped
}
pub fn stay_wrapped() {}

macro_rules! documented { ($text:expr, $item:item) => { #[doc = $text] $item }; }
documented!(concat!("Prose.\n\n    use t::*;\n    ", stringify!(stay_indented), "();"), pub struct Indented;);
documented!("Only prose.", pub const PROSE: u8 = go_beside_prose(););
pub fn stay_indented() {}
pub const fn go_beside_prose() -> u8 { 1 }
