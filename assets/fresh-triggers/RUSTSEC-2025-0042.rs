#![forbid(unsafe_code)]
fn main() {
    let bump = subject::unsync::MemBump::new(64);
    println!("{}", bump.alloc(std::alloc::Layout::new::<u8>()).is_some());
}
