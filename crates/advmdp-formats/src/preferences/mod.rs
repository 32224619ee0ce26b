//! What is known of each pair of arms, whichever format it came from.

pub(crate) mod casts;
pub(crate) mod duel;
pub(crate) mod entries;
pub(crate) mod selection;
pub(crate) mod standings;
pub(crate) mod votes;
pub(crate) mod wins;
