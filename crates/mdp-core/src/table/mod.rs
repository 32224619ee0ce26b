//! MDPs that are the same at every step, with names.

pub(crate) mod rows;
pub(crate) mod unroll;
