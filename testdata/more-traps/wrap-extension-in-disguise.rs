// edition: 2021
// mutations: option-wrap, maybeuninit-wrap, manuallydrop-wrap, repeated-shadowing
// trap: temporaries are also extended through ranges, branches, macros, constants, lower-case constructors and a configured tail
#![allow(non_camel_case_types, non_upper_case_globals, dead_code)]
struct Noisy(&'static str);
impl Drop for Noisy {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}
struct held<'a>(&'a Noisy);
const spare: Noisy = Noisy("constant");
enum Signal { ready }
impl Drop for Signal {
    fn drop(&mut self) {
        println!("signal spent");
    }
}
use Signal::ready as go;

macro_rules! vec {
    ($e:expr) => { &$e };
}

fn plain(a: u32) -> u32 {
    let sum = a + 1;
    sum
}

fn main() {
    let _range = &Noisy("range")..;
    let _branch = if plain(0) == 0 { &Noisy("then") } else if plain(1) == 2 { &Noisy("chain") } else { &Noisy("else") };
    let _arm = match plain(0) { 0 => None, _ => Some(&Noisy("arm")) };
    let _lower = held(&Noisy("lower-case constructor"));
    let _constant = &spare;
    let _macro = vec![Noisy("macro")];
    let _configured = {
        #[cfg(all())]
        { &Noisy("configured") }
        #[cfg(any())]
        0
    };
    let go = Signal::ready;
    println!("body");
}
