//! Entropy FTRL and KL projection over the occupancy polytope.

pub(crate) mod backup;
pub(crate) mod flow;
pub(crate) mod graph;
pub(crate) mod jacobian;
pub(crate) mod krylov;
pub(crate) mod narrow;
pub(crate) mod newton;
pub(crate) mod path;
pub(crate) mod power;
pub(crate) mod solver;
pub(crate) mod sparse;
pub(crate) mod visits;
