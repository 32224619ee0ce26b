//! The kinds of learner and environment that an experiment can name.

pub(crate) mod environment_kind;
pub(crate) mod files;
pub(crate) mod generated;
pub(crate) mod kinds;
pub(crate) mod world_keys;
