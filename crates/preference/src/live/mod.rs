//! A learner in a live system, in the system's own names.

pub(crate) mod learner;
pub(crate) mod setting;
