//! The learners for numeric losses that plan over occupancies.

pub(crate) mod o_reps;
