//! Costs over the histories that were visited.

pub(crate) mod costs;
pub(crate) mod floor;
pub(crate) mod sizes;
