//! The learners for duels.

pub(crate) mod all;
pub(crate) mod condorcet;
mod cue;
mod cumulative;
pub(crate) mod dueling_exp3;
pub(crate) mod explore_then_commit;
pub(crate) mod global;
pub(crate) mod keys;
pub(crate) mod notes;
pub(crate) mod optimization;
pub(crate) mod plans;
mod product;
pub(crate) mod soft_backup;
pub(crate) mod sparse;
pub(crate) mod thompson;
pub(crate) mod tracker;
pub(crate) mod v1;
