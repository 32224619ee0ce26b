//! What people and programs read: the curves, the summary, the plots and the page.

pub(crate) mod curves;
pub(crate) mod outputs;
mod overview;
pub(crate) mod page;
pub(crate) mod plots;
pub(crate) mod slopes;
pub(crate) mod summary_json;
pub(crate) mod title;
