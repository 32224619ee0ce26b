//! What an arena knows and chooses, apart from any file.

pub(crate) mod alarm;
mod allowed;
pub(crate) mod changes;
pub(crate) mod choice;
pub(crate) mod event;
pub(crate) mod knowledge;
mod lookout;
pub(crate) mod pool;
pub(crate) mod ranking;
mod runs;
pub(crate) mod shares;
mod sides;
pub(crate) mod states;
mod trials;
pub(crate) mod voters;
