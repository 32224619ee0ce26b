//! The kinds of learner and environment that an experiment can name.

pub(crate) mod environment_kind;
pub(crate) mod feedback;
pub(crate) mod files;
pub(crate) mod generated;
pub(crate) mod kinds;
pub(crate) mod loading;
pub(crate) mod row_noise;
pub(crate) mod shared_keys;
pub(crate) mod world_keys;
