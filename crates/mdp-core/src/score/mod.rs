//! Expected losses, from the model.

pub(crate) mod contexts;
pub(crate) mod dynamic;
pub(crate) mod hindsight;
pub(crate) mod histories;
pub(crate) mod opening;
pub(crate) mod scorer;
