//! The queue and its nodes.

use std::{marker::PhantomData, ptr::NonNull};

struct Node<T> {
    value: T,
    next: Option<NonNull<Node<T>>>,
}

/// A queue with constant-time push and pop.
pub struct Queue<T> {
    head: Option<NonNull<Node<T>>>,
    tail: Option<NonNull<Node<T>>>,
    len: usize,
    marker: PhantomData<Box<Node<T>>>,
}

unsafe impl<T: Sync> Send for Queue<T> {}
unsafe impl<T: Sync> Sync for Queue<T> {}

impl<T> Queue<T> {
    /// Creates an empty queue.
    pub fn new() -> Self {
        Queue {
            head: None,
            tail: None,
            len: 0,
            marker: PhantomData,
        }
    }

    /// Returns the number of waiting values.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Tells whether nothing is waiting.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Adds a value at the back.
    pub fn push(&mut self, value: T) {
        let boxed = Box::new(Node { value, next: None });
        let node = NonNull::from(Box::leak(boxed));
        if let Some(tail) = self.tail {
            unsafe { (*tail.as_ptr()).next = Some(node) };
        } else {
            self.head = Some(node);
        }
        self.tail = Some(node);
        self.len += 1;
    }

    /// Adds several values at the back, in order.
    pub fn push_all(&mut self, values: impl IntoIterator<Item = T>) {
        for value in values {
            self.push(value);
        }
    }

    /// Takes the value at the front.
    pub fn pop(&mut self) -> Option<T> {
        let head = self.head?;
        let node = unsafe { Box::from_raw(head.as_ptr()) };
        self.head = node.next;
        if self.head.is_none() {
            self.tail = None;
        }
        self.len -= 1;
        Some(node.value)
    }

    /// Looks at the value at the front.
    pub fn peek(&self) -> Option<&T> {
        self.head.map(|node| unsafe { &(*node.as_ptr()).value })
    }

    /// Takes values from the front for as long as `ready` accepts them.
    pub fn take_ready<F>(&mut self, ready: F) -> Vec<T>
    where
        F: Fn(&T) -> bool + Copy,
    {
        let mut batch = Vec::new();
        while self.peek().is_some_and(ready) {
            batch.extend(self.pop());
        }
        batch
    }
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Drop for Queue<T> {
    fn drop(&mut self) {
        while let Some(value) = self.pop() {
            drop(value);
        }
    }
}
