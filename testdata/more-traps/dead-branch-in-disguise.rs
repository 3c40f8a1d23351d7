// edition: 2021
// mutations: option-wrap, maybeuninit-wrap, manuallydrop-wrap, repeated-shadowing, arithmetic-identity, benign-blocks, malignant-blocks
// trap: dead code also follows a return, a match or `&&`, hides in macros, and may rest on a variable that the build forgets at the next call
// profile: release
fn early(pixel: [u8; 3]) -> u8 {
    let width = 3;
    if width < 4 {
        return 0;
    }
    pixel[3]
}

fn matched(total: u32) -> u32 {
    let mode = (1, false);
    match mode.0 {
        1 => total,
        _ => total / 0,
    }
}

fn lazy(bits: u32) -> bool {
    let wide = false;
    wide && bits << 40 > 0
}

fn printed(pixel: [u8; 3]) {
    let verbose = false;
    if verbose {
        println!("{}", pixel[3]);
    }
}

fn reassigned(pixel: [u8; 3], seed: u8) -> u8 {
    let mut width = 3;
    let copy = seed;
    if width > 3 {
        return pixel[3];
    }
    width = 4;
    copy + width
}

fn beside_a_destructor(pixel: [u8; 3], seed: u8) -> u8 {
    let has_alpha = false;
    let name = String::new();
    let next = seed + 1;
    if has_alpha { pixel[3] } else { next + name.len() as u8 }
}

fn main() {
    printed([1, 2, 3]);
    println!("{} {} {}", early([1, 2, 3]), matched(4), lazy(5));
    println!("{} {}", reassigned([1, 2, 3], 6), beside_a_destructor([1, 2, 3], 7));
}
