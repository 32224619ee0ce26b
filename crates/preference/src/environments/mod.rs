//! The built-in environments of duels.

pub(crate) mod adaptive;
pub(crate) mod lock;
pub(crate) mod random;
