//! What every generated program logs with. This file is not mutated.
use std::cell::Cell;
use std::future::Future;
use std::panic::{self, AssertUnwindSafe};
use std::task::{Context, Poll, Waker};

thread_local!(static DICE: Cell<u64> = Cell::new(0));

/// Runs a program along several paths, and prints all that it did as one line.
pub fn drive(seed: u64, program: fn() -> Option<i32>) {
    panic::set_hook(Box::new(|_| {}));
    print!("{}:", seed);
    for path in 0..8 {
        DICE.with(|dice| dice.set(seed * 8 + path));
        print!(" => {:?} |", panic::catch_unwind(program).ok());
    }
    println!();
}

pub fn flip(id: i32) -> bool {
    print!(" flip{}", id);
    let next = |state: u64| state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    DICE.with(|dice| dice.replace(next(dice.get())).wrapping_mul(0x9e3779b97f4a7c15) >> 63 == 1)
}

pub fn rarely(id: i32) -> bool {
    flip(id) && flip(id)
}

pub fn note(id: i32, value: i32) -> i32 {
    print!(" note{}={}", id, value);
    value
}

pub fn maybe<T>(id: i32, value: T) -> Option<T> {
    if rarely(id) { None } else { Some(value) }
}

pub fn catch(body: impl FnOnce() -> Option<i32>) -> i32 {
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or(Some(-2)).unwrap_or(-1)
}

pub trait Read {
    fn get(&self) -> i32;
}

#[derive(Debug, PartialEq)]
pub struct Noisy(pub i32);

pub fn make(id: i32) -> Noisy {
    print!(" make{}", id);
    Noisy(id)
}

pub fn consume<T: Read>(value: T) -> i32 {
    value.get()
}

impl Read for Noisy {
    fn get(&self) -> i32 {
        print!(" get{}", self.0);
        self.0 % 5
    }
}

impl Clone for Noisy {
    fn clone(&self) -> Noisy {
        make(self.0 + 1000)
    }
}

impl Drop for Noisy {
    fn drop(&mut self) {
        print!(" drop{}", self.0);
    }
}

impl Noisy {
    pub fn items(&self) -> Items {
        Items(self.clone(), 2)
    }
}

pub struct Items(Noisy, i32);

impl Iterator for Items {
    type Item = Noisy;
    fn next(&mut self) -> Option<Noisy> {
        self.1 -= 1;
        if self.1 < 0 { None } else { Some(make(self.0.0 + 1000 * (self.1 + 1))) }
    }
}

/// Is pending once.
pub fn pause() -> impl Future<Output = ()> {
    let mut is_ready = false;
    std::future::poll_fn(move |_| if std::mem::replace(&mut is_ready, true) { Poll::Ready(()) } else { Poll::Pending })
}

/// Drops the future after so many polls, finished or not.
pub fn poll(times: i32, future: impl Future<Output = Option<i32>>) -> i32 {
    let mut future = std::pin::pin!(future);
    for _ in 0..times {
        if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return value.unwrap_or(-1);
        }
    }
    -3
}
