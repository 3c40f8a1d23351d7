fn main() {
    // SAFETY: there is one thread, and the callback does not call SQLite.
    unsafe { subject::trace::config_log(Some(|_, _| {})) }.unwrap();
    // Stores through the next arguments, of which there are none.
    subject::trace::log(1, &"%n".repeat(40));
}
