//! Environments with numeric losses.

pub(crate) mod changing;
pub(crate) mod random_loss;
