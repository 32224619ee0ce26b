//! Rankings by voters.

pub(crate) mod preflib;
