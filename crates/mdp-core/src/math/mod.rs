//! Numerics and random draws.

pub(crate) mod alias;
pub(crate) mod numerics;
pub(crate) mod random;
