//! What callers see.

pub(crate) mod arena;
pub(crate) mod export;
pub(crate) mod options;
pub(crate) mod ticket;
