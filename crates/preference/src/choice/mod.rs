//! Which duels to ask for in one state, given what is known of it.

pub(crate) mod costs;
pub(crate) mod mix;
pub(crate) mod worth;
