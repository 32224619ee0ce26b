//! The polytope as equations, and linear programs over it.

pub(crate) mod model;
pub(crate) mod polytope;
pub(crate) mod program;
pub(crate) mod scales;
