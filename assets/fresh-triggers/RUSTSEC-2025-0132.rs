#![forbid(unsafe_code)]
fn main() {
    // That safe code may map a file, which anyone can change, is the fault.
    println!("{}", subject::Reader::open_mmap("missing.mmdb").is_ok());
}
