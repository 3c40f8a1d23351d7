#![forbid(unsafe_code)]
fn no_text() -> &'static str {
    panic!("no text")
}
fn main() {
    subject::let_cxx_string!(text = no_text());
    println!("{text}");
}
