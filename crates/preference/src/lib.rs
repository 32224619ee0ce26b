//! Online learning in tabular MDPs when the only feedback is which of two arms won.
//!
//! In each state the learner shows a pair of K arms. The pair decides the next state, and the
//! learner hears who won. An arm's Borda score is its chance of beating a uniformly drawn arm, and
//! a pair loses 1 minus the mean of its two scores. Preferences may change in any way at any time.
//! The model and two of the learners are from Tsuchiya, Ito and Luo, *Reinforcement Learning from
//! Adversarial Preferences in Tabular MDPs* (2025).
//!
//! Start with [`soft_backup`]. To put a learner in a live system, see [`Live`].
//!
//! ```
//! use preference::mdp_core::{Layout, Mdp, Options, Random, Run, Stream, uniform};
//!
//! // Three steps, four states a step, three arms. Preferences are drawn anew half-way.
//! let (episodes, mut random) = (100_000, Random::new(0, Stream::Instance));
//! let mdp = Mdp::random(&Layout::grid(3, 4, 3 * 3)?, 2, &mut random)?;
//! let worlds = preference::random_preference(&mdp, 2, episodes, &mut random)?;
//!
//! let regret = |kind| Run::new(Box::new(worlds.clone()), &kind, &Options::new(), episodes, 0)?.complete();
//! assert!(regret(preference::soft_backup())? < 0.25 * regret(uniform())?);
//! # Ok::<(), preference::mdp_core::Error>(())
//! ```

mod adaptive;
mod charges;
mod dueling_exp3;
pub mod estimators;
mod explore_then_commit;
mod global;
mod keys;
mod live;
mod lock;
mod matrix;
mod optimization;
mod pair;
mod plans;
mod soft_backup;
mod table;
mod winners;
mod worlds;

pub use adaptive::adaptive_preference;
pub use dueling_exp3::dueling_exp3;
pub use explore_then_commit::explore_then_commit;
pub use global::global;
pub use live::{Duel, Live, Vote, known_setting, unknown_setting};
pub use lock::lock;
pub use matrix::PreferenceMatrix;
pub use optimization::policy_optimization;
pub use pair::{Arm, Pair};
pub use soft_backup::soft_backup;
pub use table::DuelTableBuilder;
pub use worlds::{duel_world, random_preference};

/// The models, the runner and the errors, so that this crate needs no second dependency.
pub use mdp_core;

/// Every learner of this crate.
pub fn learners() -> Vec<mdp_core::LearnerKind> {
    vec![soft_backup(), global(), policy_optimization(), dueling_exp3(), explore_then_commit()]
}
