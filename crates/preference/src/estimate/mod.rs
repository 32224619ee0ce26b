//! Borda scores from duels.

pub(crate) mod charges;
pub mod estimators;
