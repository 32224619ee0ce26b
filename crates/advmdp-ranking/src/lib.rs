//! The [`Ranking`] of the arms in a file of preferences: ratings with intervals, Borda scores and
//! winners, as a table, a page or JSON.

mod board;
mod drift;
mod findings;
mod page;
mod parts;
mod plots;
mod ranked;
mod winners;

pub use board::{Board, Scale, Segment, Window};
pub use parts::Ranking;
pub use ranked::Ranked;

/// The readers, so that this crate needs no second dependency.
pub use advmdp_formats;
