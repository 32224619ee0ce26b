//! A policy with its reach and its bonus.

/// What a checkpoint keeps of a plan. The totals and the box that it came from are gone by then.
#[derive(Clone, Debug)]
pub(super) struct Assessment {
    /// The number of its first episode, which is also its name.
    pub(super) first: u64,
    /// How many episodes that follow it are open.
    pub(super) open: u64,
    /// How many have been learned from without their bonus.
    pub(super) owed: u64,
    /// π̃.
    pub(super) weights: Vec<f64>,
    /// q(s), or its upper bound.
    pub(super) reach: Vec<f64>,
    /// M(s, a).
    pub(super) bonus: Vec<f64>,
}
