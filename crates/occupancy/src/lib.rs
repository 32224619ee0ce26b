//! The occupancy polytope of a layered MDP: entropy FTRL, linear programs and confidence boxes.

mod entropy;

pub use entropy::{Convergence, EntropySolver};
