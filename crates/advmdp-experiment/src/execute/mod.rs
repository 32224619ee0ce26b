//! Checking an experiment, and making its runs.

pub(crate) mod executor;
pub(crate) mod experiment;
pub(crate) mod run_options;
