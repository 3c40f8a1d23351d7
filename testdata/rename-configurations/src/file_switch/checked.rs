pub fn depth() -> u8 { 1 }
