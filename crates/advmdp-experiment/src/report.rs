//! `regret.svg` and `report.html`.

mod axis;
#[doc(hidden)]
pub(crate) mod chart;
mod markup;
mod page;
mod plots;

pub(crate) use page::html;
pub use plots::guides;
pub(crate) use plots::regret_svg;
