//! Result folders.

pub(crate) mod folder;
pub(crate) mod results;
