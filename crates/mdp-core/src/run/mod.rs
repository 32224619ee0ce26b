//! A learner against an environment.

pub(crate) mod runner;
pub(crate) mod saved;
pub(crate) mod simulator;
