// edition: 2021
// mutations: mizan-mut-for-to-while, mizan-mut-if-else-reorder, mizan-mut-while-to-loop
// trap: a build forgets a value once it has followed one path to the end of its scope, so the order of the paths decides whether it sees that code is dead
fn in_a_loop(pixel: [u8; 3]) -> u8 {
    let width = 3;
    for _ in 0..2 {
        if width > 3 { return pixel[3]; }
    }
    0
}

fn in_a_branch(pixel: [u8; 3], wanted: bool) -> u8 {
    let width = 3;
    if wanted {
        if width > 3 { return pixel[3]; }
        1
    } else {
        2
    }
}

fn after_a_return(pixel: [u8; 3], wanted: bool) -> u8 {
    let has_alpha = false;
    let base = if wanted { 1 } else { return 0 };
    if has_alpha { pixel[3] } else { base }
}

fn in_a_while(pixel: [u8; 3], mut left: u8) -> u8 {
    let width = 3;
    while left > 0 {
        if width > 3 { return pixel[3]; }
        left -= 1;
    }
    left
}

fn main() {
    for wanted in [true, false] {
        let pixel = if wanted { [1, 2, 3] } else { [4, 5, 6] };
        println!("{} {} {} {}", in_a_loop(pixel), in_a_branch(pixel, wanted), after_a_return(pixel, wanted), in_a_while(pixel, 2));
    }
}
