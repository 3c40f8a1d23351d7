pub fn go_exported(n: u8) -> u8 {
    fn go_nested(n: u8) -> u8 { go_exported(n - 1) }
    assert!(n < 9, "a message on \
        two lines");
    if n == 0 { 0 } else { go_nested(n) + go_exported(0) }
}

pub fn go_aliased() -> usize { 1 }

impl crate::Stack {
    /// ```
    /// assert_eq!(world::top!(world::Stack(vec![7])), 7);
    /// ```
    pub fn go_top(&self) -> u8 { self.0[0] }

    /// ```
    /// #[cfg(target_pointer_width = "16")]
    /// world::Stack(vec![]).stay_in_configured_doctest();
    /// ```
    pub fn stay_in_configured_doctest(&self) {}
}

#[macro_export]
macro_rules! top {
    ($stack:expr) => { $stack.go_top() };
}
