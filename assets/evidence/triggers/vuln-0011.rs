use std::mem::MaybeUninit;
fn main() {
    let mut slots = [MaybeUninit::uninit()];
    subject::Cursor::new(&mut slots).finish([Box::new(1u64)]);
    let [slot] = slots;
    // SAFETY: `finish` promises that every slot is initialised.
    drop(unsafe { slot.assume_init() });
}
