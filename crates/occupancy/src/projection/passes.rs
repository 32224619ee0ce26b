//! From a guess at each state's log-occupancy to a policy and a kernel, and on to their true one.

use std::ops::Range;

use mdp_core::{Action, Layout, State, softmax};

use super::clip::{Move, clip};
use crate::confidence::intervals::ConfidenceBox;

/// A policy with a kernel in the box. A pair has one move for each state of the next layer, and in
/// the last layer one that ends the episode.
#[derive(Clone, Debug)]
pub(super) struct Iterate {
    pub(super) layout: Layout,
    /// Each pair's first move, and then their number.
    firsts: Vec<usize>,
    pub(super) moves: Vec<Move>,
    /// The share of what enters its next state that each move brings.
    pub(super) shares: Vec<f64>,
    pub(super) policy: Vec<f64>,
    pub(super) log_policy: Vec<f64>,
    /// v, the multiplier of each state's balance.
    pub(super) values: Vec<f64>,
    /// log q(s). It is 0 where no kernel can lead, and such a state sends nothing on.
    pub(super) log_reach: Vec<f64>,
    pub(super) is_live: Vec<bool>,
}

impl Iterate {
    pub(super) fn new(kernels: &ConfidenceBox) -> Self {
        let layout = kernels.layout().clone();
        let (mut firsts, mut moves) = (vec![0], Vec::new());
        let mut is_live = Vec::from_iter(layout.start().iter().map(|&start| start > 0.0));
        let mut log_reach = Vec::from_iter(
            layout.start().iter().map(|&start| if start > 0.0 { libm::log(start) } else { 0.0 }),
        );
        is_live.resize(layout.state_count(), false);
        log_reach.resize(layout.state_count(), 0.0);
        for state in layout.states() {
            let later = layout.layer_range(layout.layer_of(state) + 1);
            for action in (0..layout.action_count(state)).map(Action::new) {
                for next in later.clone() {
                    let (least, most) =
                        kernels.interval(state, action, State::new(next)).unwrap_or_default();
                    is_live[next] |= is_live[state.index()] && most > 0.0;
                    moves.push(Move::within(least, most));
                }
                moves.extend(later.is_empty().then(|| Move::within(1.0, 1.0)));
                firsts.push(moves.len());
            }
        }
        let (pairs, shares) = (vec![0.0; layout.pair_count()], vec![0.0; moves.len()]);
        let values = vec![0.0; layout.state_count()];
        Self {
            layout,
            firsts,
            moves,
            shares,
            policy: pairs.clone(),
            log_policy: pairs,
            values,
            log_reach,
            is_live,
        }
    }

    /// The moves of some consecutive pairs.
    #[inline]
    pub(super) fn moves_of(&self, pairs: Range<usize>) -> Range<usize> {
        self.firsts[pairs.start]..self.firsts[pairs.end]
    }

    /// The policy and kernel that are best for `targets`, if each state's log-occupancy is its guess.
    pub(super) fn backward(&mut self, targets: &[f64], guesses: &[f64]) {
        for layer in (0..self.layout.horizon()).rev() {
            let later = self.layout.layer_range(layer + 1);
            for state in self.layout.layer(layer) {
                let pairs = self.layout.pairs(state);
                for pair in pairs.clone() {
                    let own = self.moves_of(pair..pair + 1);
                    let (row, targets) = (&mut self.moves[own.clone()], &targets[own]);
                    for ((step, target), value) in
                        row.iter_mut().zip(targets).zip(&self.values[later.clone()])
                    {
                        step.log_weight = target + value;
                    }
                    self.log_policy[pair] = if later.is_empty() {
                        row[0].chance = 1.0;
                        targets[0]
                    } else {
                        clip(row)
                    };
                }
                self.policy[pairs.clone()].copy_from_slice(&self.log_policy[pairs.clone()]);
                let total = softmax(&mut self.policy[pairs.clone()]);
                self.log_policy[pairs].iter_mut().for_each(|log| *log -= total);
                self.values[state.index()] = total - guesses[state.index()];
            }
        }
    }

    /// The true log-occupancy of each state.
    pub(super) fn forward(&mut self) {
        let mut inflows = Vec::new();
        for layer in 0..self.layout.horizon() - 1 {
            for (position, next) in
                self.layout.layer_range(layer + 1).enumerate().filter(|next| self.is_live[next.1])
            {
                let sources =
                    || self.layout.layer(layer).filter(|state| self.is_live[state.index()]);
                inflows.clear();
                for state in sources() {
                    let reach = self.log_reach[state.index()];
                    let flow = |pair: usize| {
                        reach
                            + self.log_policy[pair]
                            + self.moves[self.firsts[pair] + position].log_chance
                    };
                    inflows.extend(self.layout.pairs(state).map(flow));
                }
                self.log_reach[next] = softmax(&mut inflows);
                for (pair, &share) in
                    sources().flat_map(|state| self.layout.pairs(state)).zip(&inflows)
                {
                    self.shares[self.firsts[pair] + position] = share;
                }
            }
        }
    }
}
