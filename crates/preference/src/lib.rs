//! Online learning in tabular MDPs when the only feedback is which of two arms won.

mod adaptive;
mod charges;
pub mod estimators;
mod keys;
mod lock;
mod matrix;
mod pair;
mod soft_backup;
mod table;
mod winners;
mod worlds;

pub use adaptive::adaptive_preference;
pub use lock::lock;
pub use matrix::PreferenceMatrix;
pub use pair::{Arm, Pair};
pub use soft_backup::soft_backup;
pub use table::DuelTableBuilder;
pub use worlds::{duel_world, random_preference};

/// Every learner of this crate.
pub fn learners() -> Vec<mdp_core::LearnerKind> {
    vec![soft_backup()]
}
