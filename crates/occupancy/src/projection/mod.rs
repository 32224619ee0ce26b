//! The KL projection onto the occupancies of every kernel in a confidence box.

mod clip;
mod newton;
mod passes;
pub(crate) mod solver;
