//! The protocol's own state.

use std::collections::BTreeMap;

use crate::math::random::Random;

/// The protocol's own state.
#[derive(Clone, Debug)]
pub(crate) struct Ledger {
    /// Marks this agent's episodes. It fits a double, so that JSON can carry it anywhere.
    pub(crate) id: u32,
    pub(crate) random: Random,
    pub(crate) begun: u64,
    /// The note of each open episode, by its number.
    pub(crate) open: BTreeMap<u64, u64>,
}
