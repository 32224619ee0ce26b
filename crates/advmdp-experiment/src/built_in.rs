//! The built-in kinds. The command line, Python and the reference pages all follow from these lists.

use mdp_core::{EnvironmentKind, LearnerKind};

/// The name of the environment whose worlds come from files, which this crate adds to the others.
pub(crate) const FILES: &str = "files";

pub(crate) fn learners() -> Vec<LearnerKind> {
    let of_crates = [
        vec![mdp_core::uniform()],
        preference::learners(),
        occupancy::learners(),
        adversarial_dynamics::learners(),
    ];
    of_crates.concat()
}

/// All but [`FILES`].
pub(crate) fn environments() -> Vec<EnvironmentKind> {
    [preference::environments(), adversarial_dynamics::environments(), lower_bounds::environments()]
        .concat()
}
