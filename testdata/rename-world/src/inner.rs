pub fn go_exported(n: u8) -> u8 {
    fn go_nested(n: u8) -> u8 { go_exported(n - 1) }
    if n == 0 { 0 } else { go_nested(n) + go_exported(0) }
}

pub fn go_aliased() -> usize { 1 }
