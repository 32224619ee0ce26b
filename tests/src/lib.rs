//! Independent oracles, which the tests in this package and the benchmarks share.

pub mod polytope;
pub mod trajectories;
