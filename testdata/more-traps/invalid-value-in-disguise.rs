// edition: 2021
// mutations: option-wrap
// trap: an invalid value also arrives in a field, a tuple, a slice, the result of a callback or a generic type
#[derive(Clone, Copy)]
#[repr(u8)]
#[allow(dead_code)]
enum Opcode {
    Load,
    Store,
    Halt,
}

#[derive(Clone, Copy)]
struct Step {
    opcode: Opcode,
    at: u8,
}

fn fields(trace: &mut Vec<Opcode>, steps: &[Step]) {
    let step = steps[0];
    let opcode = step.opcode;
    let pair = (step.at, opcode);
    let rebuilt = Step { opcode: pair.1, at: 0 };
    trace.push(rebuilt.opcode);
}

fn called(trace: &mut Vec<Opcode>, next: impl Fn() -> Opcode) {
    let opcode: Opcode = next();
    trace.push(opcode);
}

fn generic<T: Copy>(trace: &mut Vec<T>, item: &T) {
    let copy = *item;
    trace.push(copy);
}

fn main() {
    let mut trace = Vec::new();
    let wire = [3u8, 3];
    let steps: &[Step] = unsafe { std::slice::from_raw_parts(wire.as_ptr().cast(), 1) };
    fields(&mut trace, steps);
    called(&mut trace, || steps[0].opcode);
    generic(&mut trace, &steps[0].opcode);
    println!("{}", trace.len());
}
