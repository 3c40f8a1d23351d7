// edition: 2021
// mutations: remove-comments, benign-blocks, malignant-blocks
// trap: `warn(missing_docs)` is an error under `deny(warnings)`, also for variants, trait items and items that a macro makes
/*! The crate. */
#![cfg_attr(all(), warn(missing_docs))]
#![deny(warnings)]

/// A shape.
pub enum Shape {
    /** A box. */
    Square {
        /// Its side.
        side: u8,
    },
}

pub mod measures {
    //! Documented from inside.

    /// Something with a size.
    pub trait Measure<const N: usize = { 1 + 1 }> {
        /// The unit.
        const UNIT: usize = N;
    }
    impl Measure for u8 {}
}

/// Makes a function.
#[macro_export]
macro_rules! make {
    ($visibility:vis $name:ident) => {
        /// Made.
        $visibility fn $name() -> u8 { 2 }
    };
}
make!(pub made);

/// Private, so free to go.
fn plain(Shape::Square { side }: Shape) -> u8 {
    side * made()
}

fn main() {
    println!("{} {}", plain(Shape::Square { side: 4 }), <u8 as measures::Measure>::UNIT);
}
