//! A learner against an environment.

mod comparator;
pub(crate) mod runner;
pub(crate) mod saved;
pub(crate) mod simulator;
mod skipping;
