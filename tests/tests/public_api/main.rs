//! The public Rust API, as an outside program uses it. Compiling is the test: a change that breaks
//! a line here breaks somebody's program. Lines are only ever added.

// Each function exists to be type-checked, and each line spells out one signature.
#![allow(dead_code, clippy::type_complexity)]

mod experiments;
mod families;
mod formats;
mod models;
mod protocol;
mod release_2;

/// A program that depends on one crate reaches the rest through it.
fn one_dependency() {
    let _: [mdp_core::LearnerKind; 8] = [
        occupancy::mdp_core::uniform(),
        preference::mdp_core::uniform(),
        adversarial_dynamics::mdp_core::uniform(),
        lower_bounds::mdp_core::uniform(),
        lower_bounds::preference::global(),
        lower_bounds::adversarial_dynamics::ad_ftrl(),
        advmdp_formats::mdp_core::uniform(),
        advmdp_experiment::mdp_core::uniform(),
    ];
}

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
