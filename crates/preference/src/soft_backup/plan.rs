//! A plan: the policy for a batch of episodes, ready to be sampled in constant time.

use mdp_core::support::{AliasTable, AliasTables, Passes, largest};
use mdp_core::{Action, Choice, Mdp, Policy, Random, Setting, State};
use serde::{Deserialize, Serialize};

use super::rates::{Formulas, Rates};
use crate::charges::Charges;

/// Stands in an alias table for a uniform pair, so that one draw decides both whether to explore
/// and, if not, what to play.
const EXPLORE: u32 = u32::MAX;
/// exp(−this) is less than half of a double's last place.
const DOUBLE_PRECISION: f64 = 37.5;

/// What a plan is computed from, and all that a checkpoint keeps of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Basis {
    /// The number of its first episode, which is also its name.
    pub(super) first: u64,
    pub(super) charges: Charges,
    /// How many episodes that follow it are open.
    pub(super) open: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub(super) basis: Basis,
    pub(super) rates: Rates,
    /// π°, exploration included.
    pub(super) policy: Policy,
    tables: AliasTables,
    states: Vec<AliasTable>,
    /// The chance that an episode visits each state and plays a given uniform pair there.
    pub(super) chances: Vec<f64>,
}

/// What plans are made with.
#[derive(Debug)]
pub(super) struct Planner {
    mdp: Mdp,
    ended_loss: f64,
    pub(super) formulas: Formulas,
    passes: Passes,
    actions: Vec<u32>,
    weights: Vec<f64>,
}

impl Planner {
    pub(super) fn new(mdp: &Mdp, setting: &Setting, formulas: Formulas) -> Self {
        Self {
            mdp: mdp.clone(),
            ended_loss: setting.ended_loss(),
            formulas,
            passes: Passes::default(),
            actions: vec![],
            weights: vec![],
        }
    }

    pub(super) fn plan(&mut self, basis: Basis) -> Plan {
        let layout = self.mdp.layout();
        let (states, chances) =
            (vec![AliasTable::default(); layout.state_count()], vec![0.0; layout.state_count()]);
        let mut plan = Plan {
            basis,
            rates: Rates::default(),
            policy: Policy::uniform(layout),
            tables: AliasTables::default(),
            states,
            chances,
        };
        self.refresh(&mut plan);
        plan
    }

    /// Computes `plan` from its basis, in its own memory.
    pub(super) fn refresh(&mut self, plan: &mut Plan) {
        let Self { mdp, ended_loss, passes, actions, weights, .. } = self;
        plan.rates = self.formulas.at(plan.basis.first);
        let Rates { learning_rate, exploration_rate, padding, .. } = plan.rates;
        let charges = &plan.basis.charges;
        let uniform = exploration_rate / (charges.arms() * charges.arms()) as f64;
        // A pair this far below its state's best changes no bit of π°, so its exp is skipped.
        let negligible = libm::log(uniform) - DOUBLE_PRECISION;
        let policy = plan.policy.edit();
        plan.tables.clear();

        // z = −η·(estimated loss) + P·v, v = log Σ exp z, and π̃ = softmax z.
        passes.backward(mdp, |state, pairs, z| {
            charges.add_losses(state, -learning_rate, *ended_loss, z);
            if let [ended] = z {
                plan.states[state.index()] = plan.tables.push(&[0], &[1.0]);
                return *ended;
            }
            let most = largest(z);
            actions.clear();
            actions.extend(
                (0..).zip(&*z).filter(|&(_, z)| z - most >= negligible).map(|(action, _)| action),
            );
            weights.clear();
            weights.extend(actions.iter().map(|&action| libm::exp(z[action as usize] - most)));
            let sum: f64 = weights.iter().sum();
            let (policy, scale) = (&mut policy[pairs], (1.0 - exploration_rate) / sum);
            policy.fill(uniform);
            for (&action, weight) in actions.iter().zip(weights.iter_mut()) {
                *weight *= scale;
                policy[action as usize] += *weight;
            }
            actions.push(EXPLORE);
            weights.push(exploration_rate);
            plan.states[state.index()] = plan.tables.push(actions, weights);
            most + libm::log(sum)
        });

        for (chance, reach) in plan.chances.iter_mut().zip(passes.forward(mdp, policy)) {
            *chance = reach * uniform + padding;
        }
    }
}

impl Plan {
    /// A uniform pair's note is its chance, which weights its outcome. Any other's is 0.
    #[inline(always)]
    pub(super) fn choose(&self, state: State, random: &mut Random) -> Choice {
        let probabilities = self.policy.at(state);
        let (action, note) = match self.tables.draw(self.states[state.index()], random.bits()) {
            EXPLORE => (random.below(probabilities.len()), self.chances[state.index()]),
            action => (action as usize, 0.0),
        };
        Choice::new(Action::new(action), probabilities[action]).with_note(note)
    }
}
