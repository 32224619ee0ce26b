//! The occupancy polytope of a layered MDP: entropy FTRL, linear programs and confidence boxes.

mod confidence;
mod entropy;
mod linear;
mod o_reps;
mod polytope;

#[doc(hidden)]
pub use confidence::BoxPasses;
pub use confidence::{ConfidenceBox, TransitionCounts};
pub use entropy::{Convergence, EntropySolver};
pub use linear::{LinearProgram, Solution, Variable};
pub use o_reps::o_reps;
pub use polytope::{FlowConstraint, flow_constraints, violation};

/// Every learner of this crate.
pub fn learners() -> Vec<mdp_core::LearnerKind> {
    vec![o_reps()]
}
