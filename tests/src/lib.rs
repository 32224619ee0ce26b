//! Independent oracles, which the tests in this package and the benchmarks share.

pub mod trajectories;
pub mod polytope;
