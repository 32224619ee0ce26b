//! Environments with numeric losses.

pub(crate) mod changing;
pub(crate) mod past;
pub(crate) mod random_loss;
