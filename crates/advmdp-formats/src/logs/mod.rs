//! Comparison logs.

pub(crate) mod coding;
pub(crate) mod cuts;
pub(crate) mod dated;
pub(crate) mod details;
pub(crate) mod duels;
pub(crate) mod letters;
pub(crate) mod replay;
pub(crate) mod spool;
pub(crate) mod survey;
pub(crate) mod times;
pub(crate) mod winner;
pub(crate) mod words;
