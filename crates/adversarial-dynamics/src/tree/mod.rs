//! Costs over the histories that were visited.

pub(crate) mod costs;
pub(crate) mod floor;
mod series;
pub(crate) mod sizes;
