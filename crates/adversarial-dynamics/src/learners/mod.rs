//! The learners that need no transitions.

pub(crate) mod open_loop;
pub(crate) mod rates;
pub(crate) mod trajectory;
pub(crate) mod ucbvi;
pub(crate) mod v1;
