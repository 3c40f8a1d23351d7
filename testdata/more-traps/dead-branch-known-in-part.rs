// edition: 2021
// mutations: option-wrap, maybeuninit-wrap, manuallydrop-wrap
// trap: a build also knows a value from `cfg!`, a macro, a block or one field of a tuple, and sees a test inside a macro
// profile: release
const WIDTH: usize = 3;
macro_rules! width { ($format:ident) => { 3 }; }
macro_rules! when { ($test:expr => $then:expr) => { if $test { $then } }; }

fn configured(pixel: [u8; 3]) -> u8 {
    let has_alpha = cfg!(target_os = "none");
    if has_alpha { pixel[3] } else { 0 }
}

fn in_a_tuple(pixel: [u8; 3], seed: u8) -> u8 {
    let format = (false, seed);
    if format.0 { pixel[3] } else { format.1 }
}

struct Format {
    has_alpha: bool,
    seed: u8,
}
fn in_a_struct(pixel: [u8; 3], seed: u8) -> u8 {
    let format = Format { has_alpha: false, seed };
    if format.has_alpha { pixel[3] } else { format.seed }
}

fn in_a_variant(pixel: [u8; 3], seed: u8) -> u8 {
    let alpha = Some(seed);
    match alpha {
        Some(alpha) => alpha,
        None => pixel[3],
    }
}

fn by_a_path(pixel: [u8; 3]) -> u8 {
    let width = self::WIDTH;
    if width > 3 { pixel[3] } else { 0 }
}

fn by_a_constant_block(pixel: [u8; 3]) -> u8 {
    let width: usize = const { size_of::<[u8; 3]>() } + 0;
    if width > 3 { pixel[3] } else { 0 }
}

fn after_a_call(pixel: [u8; 3]) -> u8 {
    let width = { plain(1); 3 };
    if width > 3 { pixel[3] } else { 0 }
}

fn by_a_macro(pixel: [u8; 3]) -> u8 {
    let width: usize = width!(rgb);
    if width > 3 { pixel[3] } else { 0 }
}

fn assigned_late(pixel: [u8; 3]) -> u8 {
    let width = 3;
    let channels;
    channels = width;
    for _ in 0..2 {
        if channels > 3 { return pixel[3]; }
    }
    0
}

fn tested_while_printing(pixel: [u8; 3]) {
    let has_alpha = false;
    println!("{}", if has_alpha { pixel[3] } else { 0 });
}

fn tested_by_a_macro(pixel: [u8; 3], mut sum: u8) -> u8 {
    let has_alpha = false;
    when!(has_alpha => sum += pixel[3]);
    sum
}

fn tested_in_a_rule(pixel: [u8; 3]) -> u8 {
    let has_alpha = false;
    macro_rules! alpha { () => { if has_alpha { pixel[3] } else { 0 } }; }
    alpha!()
}

fn plain(a: u8) -> u8 {
    let b = a + 1;
    b
}

fn main() {
    let p = [1, 2, 3];
    tested_while_printing(p);
    println!("{:?}", [configured(p), in_a_tuple(p, 1), in_a_struct(p, 2), in_a_variant(p, 3), by_a_path(p)]);
    println!("{:?}", [by_a_constant_block(p), after_a_call(p), by_a_macro(p), assigned_late(p)]);
    println!("{:?}", [tested_by_a_macro(p, 4), tested_in_a_rule(p)]);
}
