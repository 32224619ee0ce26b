//! Comparison logs.

pub(crate) mod duels;
pub(crate) mod letters;
pub(crate) mod times;
pub(crate) mod winner;
