//! The occupancy polytope of a layered MDP: entropy FTRL, linear programs and confidence boxes.
//!
//! A policy's occupancy measure q(s, a) is the chance that an episode visits each pair. Its
//! expected loss is linear in q, and the measures of all policies form a polytope Ω: the q ≥ 0 in
//! which what leaves each state is what enters it.
//!
//! | to | use |
//! |---|---|
//! | minimise cost plus negative entropy over Ω, or project onto it in KL divergence | [`EntropySolver`] |
//! | do the same with Tsallis's entropy or the log-barrier | [`EntropySolver::with_entropy`] |
//! | minimise a linear cost under budgets, or project in L1 distance | [`LinearProgram`] |
//! | get Ω's equations, or check a point against them | [`flow_constraints`], [`violation`] |
//! | bound a policy's visits when the transitions are only estimated | [`ConfidenceBox`], which a learner keeps in a [`KeptBox`] |
//! | learn from adversarial numeric losses | [`o_reps`], or without the transitions [`uob_reps`] and [`dilated_bonus`] |
//!
//! ```
//! use occupancy::mdp_core::{Layout, Mdp};
//! use occupancy::EntropySolver;
//!
//! // Two steps. Action 0 leads to a state with one action, and action 1 to a state with four.
//! let layout = Layout::new(&[vec![2], vec![1, 4]], &[1.0])?;
//! let mdp = Mdp::new(&layout, |_, action| vec![(action.index(), 1.0)])?;
//! let mut solver = EntropySolver::new(&mdp)?;
//!
//! // With no costs, entropy favours the side with more to choose from, by 2 to 1.
//! let mut costs = [0.0; 7];
//! solver.solve(&costs)?;
//! assert!((solver.occupancy()[1] - 2.0 / 3.0).abs() < 1e-9);
//!
//! // The next solve starts from that answer.
//! costs[1] = 20.0;
//! assert!(solver.solve(&costs)?.residual < 1e-10);
//! assert!(solver.occupancy()[1] < 1e-4);
//! # Ok::<(), occupancy::mdp_core::Error>(())
//! ```
//!
//! # From the paper to the code
//!
//! The numbers are those of Tsuchiya, Ito and Luo, *Reinforcement Learning from Adversarial Preferences in
//! Tabular MDPs* (2025).
//!
//! | in the paper | here |
//! |---|---|
//! | the set Ω of occupancy measures | [`flow_constraints`] |
//! | equation (4), the FTRL step | [`EntropySolver::solve`] |
//! | Algorithm 3's confidence set | [`ConfidenceBox::from_counts`] |
//! | Algorithm 3's upper occupancy bound | [`ConfidenceBox::upper_occupancy`] |
//!
//! # The entropy solver's method
//!
//! The minimiser of ⟨q, C⟩ + Σ q log q over Ω has one multiplier v(s) a state, which is 0 after the
//! last layer:
//!
//! ```math
//! \log q(s,a) = z(s,a) - v(s), \qquad z(s,a) = -C(s,a) + \sum_{s'} P(s' \mid s,a)\, v(s')
//! ```
//!
//! The solver's unknown is w(s), a guess at log q(s). A backward pass turns it into a policy:
//!
//! ```math
//! v(s) = \log \sum_a e^{z(s,a)} - w(s), \qquad \pi(a \mid s) \propto e^{z(s,a)}
//! ```
//!
//! A forward pass gives that policy's true log q(s), in logs wherever q would underflow. Newton's
//! method drives log q − w to 0, halving a step until the residual falls. Every iterate is a policy,
//! so the answer is always in Ω. The Jacobian's eigenvalues lie between 1 and the horizon whatever
//! the costs, and GMRES needs only its products, each of which is one more pair of passes. So memory
//! and the work of a product are in proportion to the distinct transitions. Where layers have few states
//! and many actions, each Newton step first sums over the actions, which makes its products far cheaper.
//!
//! Where a state's least total cost passes 10⁹, the costs are first replaced by their advantages, which
//! have the same answer. It stops at a residual of 10⁻¹⁰, or where the rounding of large values allows no
//! better; if that could move an occupancy by over 10⁻⁴, it is an error. It gives the same bits on every processor.
//!
//! With Tsallis's entropy (p = 2) or the log-barrier (p = 1), only the backward pass differs:
//!
//! ```math
//! q(s,a) = \bigl(v(s) - z(s,a)\bigr)^{-p}, \qquad \sum_a q(s,a) = e^{w(s)}
//! ```
//!
//! The second equation gives each v(s) in turn. Newton's method then needs a closer start. If the last answer
//! is too far off, the solver scales the costs down to about 1, and follows the answer as it scales them back up.

mod advantages;
mod confidence;
mod entropy;
mod learners;
mod linear;
mod projection;

pub use confidence::bounds::{BOUND_WORK, BoxPasses, bound_work};
pub use confidence::intervals::ConfidenceBox;
pub use confidence::kept::KeptBox;
pub use entropy::newton::Convergence;
pub use entropy::solver::{Entropy, EntropySolver, solve};
pub use learners::dilated::dilated_bonus;
pub use learners::dilated::rates::DilatedBonusOptions;
pub use learners::dilated::regularizer::Regularizer;
pub use learners::o_reps::{ORepsOptions, o_reps};
pub use learners::uob_reps::{UobRepsOptions, uob_reps};
pub use linear::polytope::{FlowConstraint, flow_constraints, violation};
pub use linear::program::{LinearProgram, Solution, Variable};
pub use projection::solver::BoxOccupancy;

/// The models, the runner and the errors, so that this crate needs no second dependency.
pub use mdp_core;

/// Every learner of this crate.
pub fn learners() -> Vec<mdp_core::LearnerKind> {
    vec![o_reps(), uob_reps(), dilated_bonus()]
}
