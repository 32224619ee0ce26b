//! An experiment as it is written, in TOML or as data.

pub(crate) mod examples;
pub(crate) mod parse;
pub(crate) mod resolved;
pub(crate) mod tree;
pub(crate) mod values;
