//! What an experiment is: its sweeps, its inputs and its shards.

pub(crate) mod grid;
pub(crate) mod identity;
pub(crate) mod input;
pub(crate) mod section;
pub(crate) mod shard;
