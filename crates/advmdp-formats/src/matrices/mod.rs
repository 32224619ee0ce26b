//! Probabilities of winning, as a square or as a table.

pub(crate) mod grid;
pub(crate) mod pairs;
pub(crate) mod square;
