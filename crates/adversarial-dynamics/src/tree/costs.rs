//! Entropy-regularised learning over trajectories, solved exactly along one path.
//!
//! Each action of a stored history has a cost c(h,a): what was charged to it, plus the values d of
//! the histories that follow it, each by its layer's weight. The policy at h solves the problem of
//! [`floor`] for those costs, and d(h) is that problem's value. A history that isn't stored has
//! c = 0 and d = 0, so a charge changes nothing off its own path.

use mdp_core::checkpoint::{HistoryPolicyV1, decode, encode};
use mdp_core::kit::grow;
use mdp_core::{Action, HistoryPolicy, Layout, Result, State, ensure, limits};

use crate::tree::floor;
use crate::tree::series::{expm1, log1p};

/// A charge stops here, where any weight has long been 0, so that every sum of them is finite.
const LARGEST_CHARGE: f64 = 1e200;
/// A probability below this may have lost digits, so it is computed again from the costs.
const LEAST_RESCALED: f64 = 1e-200;

/// What a step keeps of the steps before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    /// Follow the regularised leader: every charge so far.
    Leader,
    /// Mirror descent: the policy alone.
    Mirror,
    /// The policy alone, and each history on the path gets the whole charge.
    Shortcut,
}

mdp_core::choices! {
    /// How the values of the histories that follow an action add up to its cost.
    pub enum Backup {
        /// Their mean over all states of the next layer.
        Mean = "mean",
        /// Their sum.
        Sum = "sum",
    }
}

/// A history-dependent policy, with the costs that it follows from.
#[derive(Debug)]
pub(crate) struct Tree {
    policy: HistoryPolicy,
    costs: Vec<f64>,
    /// For each layer, the share of a history's value that goes to the action before it.
    weights: Vec<f64>,
    /// The first layer in which some state has more than one action. No cost before it matters.
    first_choice: usize,
    /// Whether each state [is decided](Self::is_decided).
    decided: Vec<bool>,
    rule: Rule,
    backup: Backup,
    floor: f64,
    max_histories: usize,
    /// The node and the action of each step of the path being charged.
    path: Vec<(usize, Action)>,
    /// What is being charged to each action of one history.
    losses: Vec<f64>,
}

impl Tree {
    /// The uniform policy, with no floor.
    pub(crate) fn new(
        layout: &Layout,
        rule: Rule,
        backup: Backup,
        max_histories: Option<usize>,
    ) -> Self {
        let weight = |layer| match backup {
            Backup::Mean => 1.0 / layout.layer(layer).len() as f64,
            Backup::Sum => 1.0,
        };
        let is_forced = |layer| layout.layer(layer).all(|state| layout.action_count(state) == 1);
        let last = layout.layer_range(layout.horizon() - 1);
        let is_decided = |state: State| {
            layout.is_ended(state)
                || (last.contains(&state.index()) && layout.action_count(state) == 1)
        };
        Self {
            policy: HistoryPolicy::uniform(layout),
            costs: Vec::new(),
            weights: (0..layout.horizon()).map(weight).collect(),
            first_choice: (0..layout.horizon()).take_while(|&layer| is_forced(layer)).count(),
            decided: layout.states().map(is_decided).collect(),
            rule,
            backup,
            floor: 0.0,
            max_histories: max_histories.unwrap_or(crate::limits::HISTORIES),
            path: Vec::with_capacity(layout.horizon()),
            losses: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn policy(&self) -> &HistoryPolicy {
        &self.policy
    }

    /// Whether there is only one action in `state`, and in any state after it. A path may stop before such
    /// a state, since its histories would only pass their charges on.
    #[inline]
    pub(crate) fn is_decided(&self, state: State) -> bool {
        self.decided[state.index()]
    }

    pub(crate) fn max_histories(&self) -> usize {
        self.max_histories
    }

    /// Adds `charge`, which is η times a loss estimate, to the trajectory of `steps`. Each step
    /// may come with a guess at its node, which saves looking it up.
    #[inline(always)]
    pub(crate) fn charge(
        &mut self,
        steps: impl ExactSizeIterator<Item = (State, Action, Option<usize>)> + Clone,
        charge: f64,
    ) -> Result<()> {
        self.follow(steps)?;
        let mut rise = if charge < LARGEST_CHARGE { charge } else { LARGEST_CHARGE };
        if self.rule != Rule::Shortcut && self.backup == Backup::Mean {
            // A path that stops early stands for one sequence of later states, with any actions.
            rise = self.weights[self.path.len()..].iter().fold(rise, |rise, weight| rise * weight);
        }
        let mut shrink = expm1(-rise);
        for layer in (self.first_choice..self.path.len()).rev() {
            let (node, action) = self.path[layer];
            let passed = self.raise(node, action.index(), rise, shrink);
            if self.rule != Rule::Shortcut && layer > self.first_choice {
                let weight = self.weights[layer];
                rise = weight * passed.rise();
                shrink = match passed {
                    Passed::Shrink(shrink) | Passed::Both { shrink, .. } if weight == 1.0 => shrink,
                    _ => expm1(-rise),
                };
            }
        }
        Ok(())
    }

    /// Charges the histories along `steps` one by one. `losses` gets a layer and zeros for the actions
    /// of that layer's history, and adds η times their loss estimates. The rule must be [`Rule::Leader`].
    pub(crate) fn charge_each(
        &mut self,
        steps: impl ExactSizeIterator<Item = (State, Action, Option<usize>)> + Clone,
        mut losses: impl FnMut(usize, &mut [f64]),
    ) -> Result<()> {
        self.follow(steps)?;
        // A history stands for one sequence of later states, with any actions.
        let mut scale: f64 = self.weights[self.path.len()..].iter().product();
        let mut rise = 0.0;
        for (layer, &(node, action)) in self.path.iter().enumerate().rev() {
            let costs = &mut self.costs[self.policy.slots(node)];
            self.losses.clear();
            self.losses.resize(costs.len(), 0.0);
            losses(layer, &mut self.losses);
            let probabilities = self.policy.edit(node);
            let before = floor::value(costs, probabilities);
            costs[action.index()] += rise;
            for (cost, loss) in costs.iter_mut().zip(&self.losses) {
                *cost += scale * loss.min(LARGEST_CHARGE);
            }
            floor::solve(costs, self.floor, probabilities);
            rise = self.weights[layer] * (floor::value(costs, probabilities) - before).max(0.0);
            scale *= self.weights[layer];
        }
        Ok(())
    }

    /// Makes `steps` the path, and stores those of its histories that are new.
    #[inline(always)]
    fn follow(
        &mut self,
        steps: impl ExactSizeIterator<Item = (State, Action, Option<usize>)> + Clone,
    ) -> Result<()> {
        self.path.clear();
        let mut via = None;
        for (state, action, guess) in steps.clone() {
            let guessed = guess.filter(|&node| self.policy.is_child(node, via, state));
            let Some(node) = guessed.or_else(|| self.policy.child(via, state)) else {
                let rest = steps.skip(self.path.len());
                return self.store(rest.map(|(state, action, _)| (state, action)));
            };
            self.path.push((node, action));
            via = Some((node, action));
        }
        Ok(())
    }

    /// Stores the rest of the path, or nothing if it would pass a limit.
    #[cold]
    fn store(&mut self, steps: impl Iterator<Item = (State, Action)> + Clone) -> Result<()> {
        let (histories, most) = (self.policy.stored() + steps.clone().count(), self.max_histories);
        ensure!(
            histories <= most,
            Limit,
            "too many stored histories: this episode would make {histories}, and `max_histories` is {most}; raise it, or shorten the horizon"
        );
        let actions: usize =
            steps.clone().map(|(state, _)| self.policy.layout().action_count(state)).sum();
        limits::check(
            "actions over all stored histories",
            (self.costs.len() + actions) as f64,
            limits::HISTORY_ACTIONS,
        )?;
        grow(&mut self.costs, actions, 0.0);
        for (state, action) in steps {
            let node = self.policy.insert(self.path.last().copied(), state)?;
            self.path.push((node, action));
        }
        Ok(())
    }

    /// Raises one action's cost by `rise`, where `shrink` is exp(−rise) − 1, and solves its history.
    #[inline(always)]
    fn raise(&mut self, node: usize, action: usize, rise: f64, shrink: f64) -> Passed {
        let costs = &mut self.costs[self.policy.slots(node)];
        if let [cost] = costs {
            *cost += rise;
            return Passed::Both { shrink, rise };
        }
        let probabilities = self.policy.edit(node);
        let lowest = self.floor.max(LEAST_RESCALED);
        let lost = match probabilities {
            // With their number known, it needs no loop.
            [_, _] => rescale(probabilities, action, shrink, lowest),
            _ => rescale(probabilities, action, shrink, lowest),
        };
        match lost {
            Some(lost) => {
                costs[action] += rise;
                Passed::Shrink(lost)
            }
            None => {
                Passed::Rise(solve_again(costs, probabilities, action, rise, self.floor, self.rule))
            }
        }
    }

    /// Takes up a floor no higher than the last, and a learning rate `ratio` times the last.
    pub(crate) fn retune(&mut self, ratio: f64, floor: f64) {
        let unchanged = ratio == 1.0 && floor == self.floor;
        self.floor = floor;
        if self.rule != Rule::Leader || unchanged {
            return;
        }
        // Parents come first, so taking out the values in order leaves the charges alone.
        (0..self.policy.stored()).for_each(|node| self.pass_value(node, -1.0));
        self.costs.iter_mut().for_each(|cost| *cost = (*cost * ratio).clamp(0.0, LARGEST_CHARGE));
        for node in (0..self.policy.stored()).rev() {
            floor::solve(&self.costs[self.policy.slots(node)], floor, self.policy.edit(node));
            self.pass_value(node, 1.0);
        }
    }

    /// Adds `sign` times a node's weighted value to the action before it.
    fn pass_value(&mut self, node: usize, sign: f64) {
        if let Some((_, slot)) = self.policy.parent(node) {
            let weight = self.weights[self.policy.layout().layer_of(self.policy.state(node))];
            let costs = &self.costs[self.policy.slots(node)];
            self.costs[slot] +=
                sign * weight * floor::value(costs, self.policy.probabilities(node));
        }
    }

    /// The policy and the costs. The rounding of each depends on every step so far. These bytes are
    /// part of version 1 of learners' payloads, so this layout is frozen.
    pub(crate) fn save(&self) -> Result<Vec<u8>> {
        encode(&(self.policy.store(), &self.costs))
    }

    /// Takes up what `save` gave, which had this `floor`.
    pub(crate) fn restore(&mut self, saved: &[u8], floor: f64) -> Result<()> {
        let (policy, costs): (HistoryPolicyV1, Vec<f64>) = decode(saved)?;
        let policy = HistoryPolicy::from_stored(self.policy.layout(), policy)?;
        let sized = costs.len() == policy.slot_count() && policy.stored() <= self.max_histories;
        ensure!(sized, Checkpoint, "the saved costs don't fit the saved histories");
        ensure!(
            costs.iter().all(|cost| cost.abs() <= 1e250),
            Checkpoint,
            "a saved cost is out of range"
        );
        (self.policy, self.costs, self.floor) = (policy, costs, floor);
        Ok(())
    }
}

/// How a history's value d has changed, in whichever form came for free.
#[derive(Clone, Copy)]
enum Passed {
    /// exp(−Δd) − 1.
    Shrink(f64),
    /// Δd.
    Rise(f64),
    /// A history with one action passes on what it got.
    Both { shrink: f64, rise: f64 },
}

impl Passed {
    #[inline(always)]
    fn rise(self) -> f64 {
        match self {
            Self::Shrink(shrink) => -log1p(shrink),
            Self::Rise(rise) | Self::Both { rise, .. } => rise,
        }
    }
}

/// Multiplies one weight of a softmax by 1 + `shrink`, and returns the change in their sum. That solves a
/// history only clear of the floor, so it does nothing unless every probability stays above `lowest`.
#[inline(always)]
fn rescale(probabilities: &mut [f64], action: usize, shrink: f64, lowest: f64) -> Option<f64> {
    let chosen = probabilities[action];
    let lost = chosen * shrink;
    let mut is_free = (shrink > -0.9) & (chosen + lost > lowest);
    let mut sum = 0.0;
    for &probability in &*probabilities {
        sum += probability;
        is_free &= probability > lowest;
    }
    if !is_free {
        return None;
    }
    let scale = 1.0 / (sum + lost);
    probabilities.iter_mut().for_each(|probability| *probability *= scale);
    probabilities[action] = (chosen + lost) * scale;
    Some(lost)
}

/// Raises one cost, solves the history from its costs alone, and returns the rise of its value.
#[inline(never)]
fn solve_again(
    costs: &mut [f64],
    probabilities: &mut [f64],
    action: usize,
    rise: f64,
    floor: f64,
    rule: Rule,
) -> f64 {
    let before = floor::value(costs, probabilities);
    costs[action] += rise;
    let scale = floor::solve(costs, floor, probabilities);
    let after = floor::value(costs, probabilities);
    if rule != Rule::Leader {
        floor::forget(costs, floor, scale);
    }
    (after - before).max(0.0).min(rise)
}
