//! What policies are worth when the transitions change.

pub(crate) mod beliefs;
pub(crate) mod best;
pub(crate) mod importance;
