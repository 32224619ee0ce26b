//! A plan: the policy for a batch of episodes, ready to be sampled in constant time.

use mdp_core::support::{AliasTable, AliasTables, Passes, arg_max, threshold};
use mdp_core::{Action, Choice, Mdp, Policy, Random, Setting, State};
use serde::{Deserialize, Serialize};

use super::rates::{Formulas, Rates};
use crate::charges::Charges;

/// Stands in an alias table for a uniform pair.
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

/// How one state is played. Most steps take the favourite, and then read nothing else.
#[derive(Clone, Copy, Debug, Default)]
struct Play {
    favourite: u32,
    /// The favourite's probability under π°.
    probability: f64,
    /// The threshold for playing it without exploring.
    threshold: u64,
    /// Everything else, given that the favourite wasn't drawn.
    others: AliasTable,
}

#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub(super) basis: Basis,
    pub(super) rates: Rates,
    /// π°, exploration included.
    pub(super) policy: Policy,
    tables: AliasTables,
    states: Vec<Play>,
    /// The chance that an episode visits each state and plays a given uniform pair there.
    pub(super) chances: Vec<f64>,
    /// Whether an open episode may have played a uniform pair. Most haven't, and teach nothing.
    pub(super) explored: bool,
}

/// What plans are made with.
#[derive(Debug)]
pub(super) struct Planner {
    mdp: Mdp,
    ended_loss: f64,
    pub(super) formulas: Formulas,
    passes: Passes,
    exponentials: Exponentials,
}

/// The pairs of one state that matter, with their weights.
#[derive(Debug, Default)]
struct Exponentials {
    actions: Vec<u32>,
    weights: Vec<f64>,
    by_action: Vec<f64>,
}

impl Exponentials {
    /// Takes exp(z − `most`) wherever that exponent is at least `negligible`. The pairs (i, j) and
    /// (j, i) have the same loss, so they share one exp if they lead to the same value.
    #[inline]
    fn of(&mut self, z: &[f64], arms: usize, most: f64, negligible: f64) {
        self.actions.clear();
        self.weights.clear();
        self.by_action.resize(z.len(), 0.0);
        for (left, row) in z.chunks_exact(arms).enumerate() {
            for (right, &value) in row.iter().enumerate().filter(|it| *it.1 >= most + negligible) {
                let (action, mirror) = (left * arms + right, right * arms + left);
                let is_known = mirror < action && z[mirror] == value;
                let weight =
                    if is_known { self.by_action[mirror] } else { libm::exp(value - most) };
                self.by_action[action] = weight;
                self.actions.push(action as u32);
                self.weights.push(weight);
            }
        }
    }
}

impl Planner {
    pub(super) fn new(mdp: &Mdp, setting: &Setting, formulas: Formulas) -> Self {
        Self {
            mdp: mdp.clone(),
            ended_loss: setting.ended_loss(),
            formulas,
            passes: Passes::default(),
            exponentials: Exponentials::default(),
        }
    }

    pub(super) fn plan(&mut self, basis: Basis) -> Plan {
        let layout = self.mdp.layout();
        let (states, chances) =
            (vec![Play::default(); layout.state_count()], vec![0.0; layout.state_count()]);
        let mut plan = Plan {
            basis,
            rates: Rates::default(),
            policy: Policy::uniform(layout),
            tables: AliasTables::default(),
            states,
            chances,
            explored: true,
        };
        self.refresh(&mut plan);
        plan
    }

    /// Computes `plan` from its basis, in its own memory.
    pub(super) fn refresh(&mut self, plan: &mut Plan) {
        let Self { mdp, ended_loss, passes, exponentials, .. } = self;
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
                let others = plan.tables.push(&[0], &[1.0]);
                plan.states[state.index()] =
                    Play { favourite: 0, probability: 1.0, threshold: u64::MAX, others };
                return *ended;
            }
            let favourite = arg_max(z);
            let most = std::mem::replace(&mut z[favourite], f64::NEG_INFINITY);
            exponentials.of(z, charges.arms(), most, negligible);
            let Exponentials { actions, weights, .. } = exponentials;
            let rest: f64 = weights.iter().sum();
            let (policy, scale) = (&mut policy[pairs], (1.0 - exploration_rate) / (1.0 + rest));
            let otherwise = 1.0 / (exploration_rate + scale * rest);
            policy.fill(uniform);
            policy[favourite] += scale;
            for (&action, weight) in actions.iter().zip(weights.iter_mut()) {
                policy[action as usize] += scale * *weight;
                *weight *= scale * otherwise;
            }
            actions.push(EXPLORE);
            weights.push(exploration_rate * otherwise);
            plan.states[state.index()] = Play {
                favourite: favourite as u32,
                probability: policy[favourite],
                threshold: threshold(scale),
                others: plan.tables.push(actions, weights),
            };
            most + libm::log1p(rest)
        });

        for (chance, reach) in plan.chances.iter_mut().zip(passes.forward(mdp, policy)) {
            *chance = reach * uniform + padding;
        }
    }
}

impl crate::plans::Batch for Plan {
    #[inline(always)]
    fn first(&self) -> u64 {
        self.basis.first
    }

    #[inline(always)]
    fn open(&mut self) -> &mut u64 {
        &mut self.basis.open
    }
}

impl Plan {
    /// A uniform pair's note is its chance, which weights its outcome. Any other's is 0.
    #[inline(always)]
    pub(super) fn choose(&mut self, state: State, random: &mut Random) -> Choice {
        let play = &self.states[state.index()];
        if random.bits() < play.threshold {
            return Choice::new(Action::new(play.favourite as usize), play.probability);
        }
        let probabilities = self.policy.at(state);
        let (action, note) = match self.tables.draw(play.others, random.bits()) {
            EXPLORE => {
                self.explored = true;
                (random.below(probabilities.len()), self.chances[state.index()])
            }
            action => (action as usize, 0.0),
        };
        Choice::new(Action::new(action), probabilities[action]).with_note(note)
    }
}
