use std::{cell::Cell, marker::PhantomData, sync::MutexGuard, thread};
use subject::Queue;

/// Shareable, but tied to its thread, as a mutex guard is.
struct Ticket(PhantomData<MutexGuard<'static, ()>>);

thread_local!(static OPEN: Cell<u32> = Cell::new(0));

impl Drop for Ticket {
    fn drop(&mut self) {
        OPEN.with(|open| open.set(open.get().wrapping_sub(1)));
    }
}

fn main() {
    let mut queue = Queue::new();
    queue.push(Ticket(PhantomData));
    thread::spawn(move || drop(queue)).join().unwrap();
}
