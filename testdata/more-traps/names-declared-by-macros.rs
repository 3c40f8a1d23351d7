// edition: 2021
// mutations: option-wrap, maybeuninit-wrap, manuallydrop-wrap, repeated-shadowing
// trap: a lower-case unit struct, constant or variant is no variable, even if only a macro declares it
#![allow(non_camel_case_types, non_upper_case_globals)]
macro_rules! noisy {
    ($name:ident) => {
        impl Drop for $name {
            fn drop(&mut self) {
                println!("drop {}", stringify!($name));
            }
        }
    };
}
macro_rules! unit {
    ($name:ident) => { struct $name; noisy!($name); };
}
macro_rules! constant {
    ($name:ident: $type:ty = $value:expr) => { const $name: $type = $value; };
}
macro_rules! items {
    ($($item:item)*) => { $($item)* };
}

unit!(token);
unit!(Spare);
constant!(spare: Spare = Spare);
items! { enum Signal { ready } }
noisy!(Signal);

fn main() {
    use Signal::*;
    let token = token;
    let _held = &spare;
    let ready = ready;
    let sum = 1 + 2;
    println!("body {sum}");
}
