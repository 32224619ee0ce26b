//! Arms, preference matrices, and the worlds and tables made of them.

pub(crate) mod matrix;
pub(crate) mod pair;
pub(crate) mod table;
pub(crate) mod winners;
pub(crate) mod world;
