//! Rankings of a file's arms, for people and for programs.

pub(crate) mod board;
pub(crate) mod findings;
pub(crate) mod page;
pub(crate) mod parts;
pub(crate) mod plots;
pub(crate) mod winners;
