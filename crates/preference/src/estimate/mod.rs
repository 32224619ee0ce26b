//! What votes say about preferences.

pub(crate) mod alarms;
pub(crate) mod best;
pub(crate) mod charges;
pub(crate) mod dense;
pub mod estimators;
pub(crate) mod model;
pub(crate) mod posterior;
pub(crate) mod strengths;
pub(crate) mod votes;
