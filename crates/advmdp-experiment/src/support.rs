//! What the workspace's own pages are made with, and nobody else should use: it may change in any
//! release.

use crate::Estimate;
pub use crate::catalogue::world_keys::world_keys;
pub use crate::report::chart::{Line, Panel, Pen, Row, svg};
pub use crate::report::plots::guides;
pub use crate::statistics::figures::figure;

/// The log-log slope of each seed's points.
pub fn exponent(seeds: impl IntoIterator<Item = Vec<(f64, f64)>>) -> Option<Estimate> {
    Estimate::exponent(seeds)
}
