// edition: 2021
// mutations: remove-comments, benign-comments
// trap: a doc comment in a rule's expansion is code, unless the rule hands it to a macro that reads or counts it
macro_rules! read {
    ($(#[doc = $line:literal])* $name:ident) => {
        const $name: &[&str] = &[$($line),*];
    };
}

macro_rules! forward {
    ($(#[$attribute:meta])* $name:ident) => {
        read! {
            /// Written in the rule.
            $name
        }
        /// Free to go.
        const QUOTED: &[&str] = &[$(stringify!($attribute)),*];
    };
}

forward! {
    /** Written at the call. */
    HELP
}

/// Free to go as well.
fn plain() -> usize {
    HELP.len() // and this
}

fn main() {
    println!("{:?} {:?} {}", HELP, QUOTED, plain());
}
