// edition: 2021
// mutations: option-wrap, maybeuninit-wrap, manuallydrop-wrap, repeated-shadowing
// trap: each copy of a large value takes a stack slot of its own, and its size may be hidden behind a type, an alias or a call
const CELLS: usize = 600_000;
type Row = [u8; CELLS];

#[derive(Clone, Copy)]
struct Grid {
    row: Row,
}

static BLANK: Grid = Grid { row: [1; CELLS] };

fn blank() -> Grid {
    BLANK
}

fn called() -> u8 {
    let grid = blank();
    grid.row[5]
}

fn passed(source: &Grid) -> u8 {
    let copy = *source;
    copy.row[6]
}

fn plain(a: u8) -> u8 {
    let b = a + 1;
    b
}

fn main() {
    let work = || println!("{} {} {}", called(), passed(&BLANK), plain(1));
    std::thread::Builder::new().stack_size(1_000_000).spawn(work).unwrap().join().unwrap();
}
