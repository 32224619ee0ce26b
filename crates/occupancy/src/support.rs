//! What the workspace's other crates share, and nobody else should use: it may change in any release.

use mdp_core::{Layout, Result, lend};

pub use crate::confidence::bounds::{BOUND_WORK, BoxPasses, bound_work};
pub use crate::projection::solver::BoxOccupancy;
use crate::{ConfidenceBox, EntropySolver, TransitionCounts};

lend!(RawConfidenceBox for ConfidenceBox {
    fn refit(&mut self, counts: &TransitionCounts, episodes: f64, scale: f64) -> ()
        = (self, counts, episodes, scale);
});

lend!(RawEntropySolver for EntropySolver {
    fn save(&self) -> Result<Vec<u8>> = (self);
    fn restore(&mut self, bytes: &[u8]) -> Result<()> = (self, bytes);
});

lend!(RawTransitionCounts for TransitionCounts {
    fn to_bytes(&self) -> Result<Vec<u8>> = (self);
    fn from_bytes(layout: &Layout, bytes: &[u8]) -> Result<Self> = (layout, bytes);
});
