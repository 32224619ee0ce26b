//! The learners of numeric losses with fixed transitions.

pub(crate) mod dilated;
mod kernels;
pub(crate) mod o_reps;
pub(crate) mod uob_reps;
