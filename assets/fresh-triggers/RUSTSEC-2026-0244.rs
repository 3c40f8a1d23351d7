#![forbid(unsafe_code)]
fn main() {
    // That safe code may do this on any thread is the fault.
    std::thread::spawn(|| subject::setlocale(subject::LocaleCategory::LcAll, "C")).join().unwrap();
}
