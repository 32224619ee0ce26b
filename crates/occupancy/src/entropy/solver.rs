//! Entropy FTRL and KL projection over the occupancy polytope.

use mdp_core::checkpoint::{decode, encode, restore_numbers};
use mdp_core::math::check_distribution;
use mdp_core::{Error, ErrorKind, Mdp, Optimum, Passes, Policy, Result, ensure};

use super::backup::soften;
use super::graph::Graph;
use super::newton::{Convergence, MOST_STEPS, Newton};
use super::path;
use super::power::Power;
use crate::advantages::advantages;

/// The size of a state's value past which rounding would show in the answer.
const LARGEST_VALUE: f64 = 1e9;

mdp_core::choices! {
    /// The regulariser ψ(q) of an [`EntropySolver`]. Each is an entropy, negated, and summed over the
    /// pairs that some policy reaches.
    #[non_exhaustive]
    pub enum Entropy {
        /// Shannon's: Σ q log q. An occupancy falls exponentially with its cost.
        Shannon = "entropy",
        /// Tsallis's, of order ½: −2 Σ √q. An occupancy falls as one over the square of its cost.
        Tsallis = "tsallis",
        /// Burg's, which is the log-barrier: −Σ log q. An occupancy falls as one over its cost.
        LogBarrier = "log-barrier",
    }
}

/// Minimises ⟨q, C⟩ + ψ(q) over the occupancy measures q of one MDP, where ψ is Σ q log q or
/// [another entropy](Entropy).
///
/// Each solve starts from the last one's answer, and allocates nothing unless a cost is enormous or has
/// moved far.
#[derive(Clone, Debug)]
pub struct EntropySolver {
    mdp: Mdp,
    graph: Graph,
    newton: Newton,
    /// With Shannon's entropy, log Σ exp(−C) over each branch's pairs.
    log_weights: Vec<f64>,
    /// Each pair's −C, in the order of `graph.pair`. With Shannon's entropy, that becomes the pair's
    /// part of its branch.
    parts: Vec<f64>,
    /// The −C that `parts` were made from. A branch whose costs haven't moved needn't be weighed again.
    gains: Vec<f64>,
    /// The last answer's w, where the next solve starts.
    log_visits: Vec<f64>,
    policy: Policy,
    occupancy: Vec<f64>,
    passes: Passes,
}

impl EntropySolver {
    /// A solver for `mdp` with Shannon's entropy, which holds the uniform policy until its first solve.
    pub fn new(mdp: &Mdp) -> Result<Self> {
        Self::with_entropy(mdp, Entropy::Shannon)
    }

    /// The same, with any `entropy`.
    pub fn with_entropy(mdp: &Mdp, entropy: Entropy) -> Result<Self> {
        let power = match entropy {
            Entropy::Shannon => None,
            Entropy::Tsallis => Some(Power::Square),
            Entropy::LogBarrier => Some(Power::First),
        };
        let graph = Graph::new(mdp);
        let mut solver = Self {
            mdp: mdp.clone(),
            newton: Newton::new(&graph, power),
            log_weights: vec![0.0; graph.row.len()],
            parts: vec![0.0; graph.pair.len()],
            gains: vec![f64::NAN; graph.pair.len()],
            log_visits: vec![0.0; graph.node_count()],
            policy: Policy::uniform(mdp.layout()),
            occupancy: vec![0.0; mdp.layout().pair_count()],
            passes: Passes::default(),
            graph,
        };
        solver.roll_forward();
        Ok(solver)
    }

    /// Solves for one finite cost C a pair. For FTRL, that is η × the cumulative loss. With
    /// Shannon's entropy and C = −log u, the answer is the occupancy measure nearest in KL divergence to the weights u.
    ///
    /// Failing to converge is an error of the kind [`Numerical`](mdp_core::ErrorKind::Numerical).
    /// After any error the solver still holds its last answer.
    pub fn solve(&mut self, costs: &[f64]) -> Result<Convergence> {
        self.mdp.layout().check_pairs("costs", costs)?;
        self.minimise(costs)
    }

    /// The policy of the last answer. It is uniform at states that no policy reaches.
    #[inline]
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The chance that [`policy`](Self::policy) visits each pair.
    #[inline]
    pub fn occupancy(&self) -> &[f64] {
        &self.occupancy
    }

    /// The last answer: w of each reachable state, then the policy. These bytes are part of
    /// version 1 of learners' payloads, so this layout is frozen.
    pub fn save(&self) -> Result<Vec<u8>> {
        encode(&(&self.log_visits, self.policy.probabilities()))
    }

    /// Takes up what [`save`](Self::save) wrote for the same MDP.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<()> {
        let (log_visits, policy): (Vec<f64>, Vec<f64>) = decode(bytes)?;
        let layout = self.mdp.layout();
        let is_policy = policy.len() == layout.pair_count()
            && layout
                .states()
                .all(|state| check_distribution(&policy[layout.pairs(state)]).is_ok());
        ensure!(is_policy, Checkpoint, "the saved probabilities are not a policy of this MDP");
        restore_numbers(&mut self.log_visits, &log_visits)?;
        self.policy.edit().copy_from_slice(&policy);
        self.roll_forward();
        Ok(())
    }

    fn minimise(&mut self, costs: &[f64]) -> Result<Convergence> {
        let largest = self.merge_branches(costs);
        if largest * self.mdp.layout().horizon() as f64 > LARGEST_VALUE {
            let (advantages, value) = advantages(&self.mdp, costs)
                .map_err(|error| error.at("the entropy solver did not converge"))?;
            if value > LARGEST_VALUE {
                self.merge_branches(&advantages);
            }
        }
        self.newton.guess.copy_from_slice(&self.log_visits);
        let (convergence, stop) = match self.newton.flow.backup.power {
            None => self.newton.run(&self.graph, &self.log_weights, MOST_STEPS),
            Some(_) => path::solve(&mut self.newton, &self.graph, &self.parts),
        };
        if let Some(cause) = stop.failure() {
            let Convergence { steps, residual } = convergence;
            let message = format!(
                "the entropy solver did not converge: {cause}. After {steps} steps on costs of up to {largest:.1e}, its residual is {residual:.1e}"
            );
            return Err(Error::new(ErrorKind::Numerical, message));
        }
        self.log_visits.copy_from_slice(&self.newton.guess);
        self.split_branches();
        self.roll_forward();
        Ok(convergence)
    }

    /// Takes up `costs`, and returns the largest size of a reachable pair's.
    fn merge_branches(&mut self, costs: &[f64]) -> f64 {
        let is_shannon = self.newton.flow.backup.power.is_none();
        let mut largest = 0.0_f64;
        let members = self.graph.members.each(0..self.log_weights.len());
        for (weight, members) in self.log_weights.iter_mut().zip(members) {
            let gains = &mut self.gains[members.clone()];
            let mut has_moved = false;
            for (gain, &pair) in gains.iter_mut().zip(&self.graph.pair[members.clone()]) {
                let new = -costs[pair as usize];
                has_moved |= std::mem::replace(gain, new) != new;
                largest = if new.abs() > largest { new.abs() } else { largest };
            }
            if has_moved {
                let parts = &mut self.parts[members];
                parts.copy_from_slice(gains);
                if is_shannon {
                    *weight = soften(parts);
                }
            }
        }
        largest
    }

    fn split_branches(&mut self) {
        let (policy, chances) = (self.policy.edit(), &self.newton.flow.backup.chance);
        let parts =
            self.newton.flow.backup.power.as_ref().map_or(&self.parts, |power| &power.parts);
        for (chance, members) in chances.iter().zip(self.graph.members.each(0..chances.len())) {
            for member in members {
                policy[self.graph.pair[member] as usize] = chance * parts[member];
            }
        }
    }

    fn roll_forward(&mut self) {
        let (layout, policy) = (self.mdp.layout(), self.policy.probabilities());
        for (state, visit) in layout.states().zip(self.passes.forward(&self.mdp, policy)) {
            let pairs = layout.pairs(state);
            for (mass, chance) in self.occupancy[pairs.clone()].iter_mut().zip(&policy[pairs]) {
                *mass = visit * chance;
            }
        }
    }
}

/// The policy with the least expected total of `losses`, one a pair, and that total.
///
/// With `eta`, the policy is instead the [`EntropySolver`]'s answer for `eta` × `losses`. The value
/// is still its expected total loss.
pub fn solve(mdp: &Mdp, losses: &[f64], eta: Option<f64>) -> Result<Optimum> {
    let policy = match eta {
        None => mdp.optimum(losses)?.policy,
        Some(eta) => {
            ensure!(
                eta >= 0.0 && eta.is_finite(),
                "`eta` is {}, but must be a number from 0 up",
                eta.to_string().to_lowercase()
            );
            let mut solver = EntropySolver::new(mdp)?;
            solver.solve(&losses.iter().map(|loss| eta * loss).collect::<Vec<_>>())?;
            solver.policy
        }
    };
    Ok(Optimum::new(mdp.value(&policy, losses)?, policy))
}
