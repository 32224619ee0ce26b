//! `regret.svg` and `report.html`.

mod axis;
mod chart;
mod markup;
mod page;
mod plots;

pub(crate) use page::html;
pub(crate) use plots::regret_svg;
