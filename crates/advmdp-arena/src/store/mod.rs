//! The SQLite file.

pub(crate) mod file;
pub(crate) mod journal;
pub(crate) mod snapshot;
pub(crate) mod tables;
