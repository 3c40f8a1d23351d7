// edition: 2021
// mutations: benign-rename-fn, malignant-rename-fn, benign-rename-var, malignant-rename-var
// trap: names reach the output through a forwarding macro, the message of a failed assert!, and the type name of a nested item
macro_rules! text {
    ($e:expr) => { stringify!($e) };
}
macro_rules! report {
    ($e:expr) => { println!("{} = {}", text!($e), $e) };
}

fn doubled(n: u8) -> u8 { n * 2 }
fn is_even(n: u8) -> bool { n % 2 == 0 }

fn whereabouts() -> &'static str {
    struct Here;
    std::any::type_name::<Here>().rsplit("::").nth(1).unwrap()
}

fn plain(a: u8) -> u8 {
    let next = a + 1;
    next
}

fn main() {
    let seed = 4;
    report!(doubled(seed) + 1);
    std::panic::set_hook(Box::new(|_| {}));
    let odd = 3;
    let failure = std::panic::catch_unwind(|| assert!(is_even(odd))).unwrap_err();
    println!("{}", failure.downcast_ref::<&str>().unwrap());
    println!("{} {}", whereabouts(), plain(1));
}
