//! Means with intervals, and how they are written.

pub(crate) mod estimate;
pub(crate) mod figures;
