//! MDP tables.

pub(crate) mod mdp;
