//! The public Rust API, as an outside program uses it. Compiling is the test: a change that breaks
//! a line here breaks somebody's program. Lines are only ever added.

// Each function exists to be type-checked, and each line spells out one signature.
#![allow(dead_code, clippy::type_complexity)]

mod experiments;
mod families;
mod formats;
mod models;
mod protocol;

/// Each type has these traits.
macro_rules! implements {
    ($bounds:tt: $($type:ty),+) => {
        $($crate::implements!(@one $bounds $type);)+
    };
    (@one ($($bounds:tt)+) $type:ty) => {{
        fn check<T: $($bounds)+>() {}
        check::<$type>();
    }};
}
use implements;
