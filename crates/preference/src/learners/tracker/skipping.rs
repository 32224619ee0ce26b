//! Skipping the episodes in which every step shows one arm on both sides, which teach nothing.
//!
//! The environment draws the states, so a skip can settle only coins that don't depend on them. Each step has a
//! coin, whose chance r is the most with which any state of its layer leaves its favourite. A state that leaves
//! with chance p does so only if the coin comes up, and then with chance p/r. An episode with no coin, and no
//! business of the guard's, plays favourites throughout. If those are all pairs of one arm, it can be skipped.
//! Only its visits matter, and they are drawn later, for many episodes at once.

use std::collections::BTreeMap;

use mdp_core::kit::PolicySampler;
use mdp_core::math::binomial;
use mdp_core::{Choice, Mdp, Random, State};

use super::planner::Planner;
use crate::model::pair::Pair;

/// What has been settled about the episode that follows a skip.
#[derive(Clone, Copy, Debug)]
enum Next {
    /// It is the guard's, which has this uniform draw.
    Guarded(f64),
    /// The planner plays it, and its first coin comes up at this step.
    Coin(usize),
}

/// The state of skipping under one plan. None of it is saved.
#[derive(Debug, Default)]
pub(super) struct Skipper {
    /// Each layer's r. It is worked out by the plan's first skip.
    rates: Vec<f64>,
    /// The skipped episodes whose visits haven't been drawn.
    unvisited: u64,
    next: Option<Next>,
}

impl Skipper {
    /// Draws how many episodes pass, up to `most`, before one that may teach. The guard takes an episode with
    /// the chance `guarded`.
    pub(super) fn skip(
        &mut self,
        planner: &Planner,
        mdp: &Mdp,
        guarded: f64,
        most: u64,
        random: &mut Random,
    ) -> u64 {
        if self.rates.is_empty() {
            self.rates = coin_rates(planner, mdp);
        }
        let quiet = self.rates.iter().fold(1.0 - guarded, |quiet, rate| quiet * (1.0 - rate));
        if quiet == 0.0 {
            return 0;
        }
        let skipped = random.failures(1.0 - quiet).min(most);
        self.unvisited += skipped;
        if skipped < most {
            self.next = Some(self.next_by(random.uniform() * (1.0 - quiet), guarded));
        }
        skipped
    }

    /// What a uniform `draw` stands for, if it is below the chance that an episode isn't skipped.
    fn next_by(&self, draw: f64, guarded: f64) -> Next {
        if draw < guarded {
            return Next::Guarded(draw);
        }
        let mut quiet = 1.0 - guarded;
        let has_come_up = |rate: &f64| {
            quiet *= 1.0 - rate;
            draw < 1.0 - quiet
        };
        Next::Coin(self.rates.iter().position(has_come_up).unwrap_or(self.rates.len() - 1))
    }

    /// The uniform draw that decides what the guard does with the episode that begins.
    #[inline(always)]
    pub(super) fn draw_for_guard(&mut self, random: &mut Random) -> f64 {
        match self.next {
            None => random.uniform(),
            Some(Next::Coin(_)) => 1.0,
            Some(Next::Guarded(draw)) => {
                self.next = None;
                draw
            }
        }
    }

    /// Draws from `policy` for the step numbered `step`, given what has been settled.
    #[inline(always)]
    pub(super) fn choose(
        &mut self,
        policy: &PolicySampler,
        step: usize,
        state: State,
        random: &mut Random,
    ) -> Choice {
        let Some(Next::Coin(first)) = self.next else { return policy.choose(state, random) };
        let favourite = policy.favourite(state);
        if step < first {
            return favourite;
        }
        self.next = None;
        let leaves = random.uniform() * self.rates[step] < 1.0 - favourite.probability;
        if leaves { policy.draw_other(state, random).choice } else { favourite }
    }

    /// Draws the visits of the skipped episodes, which all followed the favourites of the present plan.
    pub(super) fn draw_visits(&mut self, planner: &mut Planner, random: &mut Random) {
        let episodes = std::mem::take(&mut self.unvisited);
        let Some(mdp) = planner.setting.transitions().filter(|_| episodes > 0).cloned() else {
            return;
        };
        let (layout, kernel) = (mdp.layout(), mdp.kernel());
        let mut arrivals = BTreeMap::new();
        deal(episodes, 0.., layout.start(), &mut arrivals, random);
        while !arrivals.is_empty() {
            // States that share a row of transitions share its draws.
            let mut departures = BTreeMap::new();
            for (state, visits) in std::mem::take(&mut arrivals) {
                planner.add_visits(state, visits);
                let pair = layout.pairs(state).start + planner.favourite(state).index();
                *departures.entry(kernel.row_of[pair]).or_insert(0) += visits;
            }
            for (row, episodes) in departures {
                let (states, chances) = kernel.row(row as usize);
                deal(episodes, states.iter().copied(), chances, &mut arrivals, random);
            }
        }
    }

    /// Ends the present plan.
    pub(super) fn close(&mut self, planner: &mut Planner, random: &mut Random) {
        self.draw_visits(planner, random);
        self.rates.clear();
    }
}

/// Each layer's r, over the states that the favourites lead to. If one of those teaches, all are 1.
fn coin_rates(planner: &Planner, mdp: &Mdp) -> Vec<f64> {
    let layout = mdp.layout();
    let mut is_reached = Vec::from_iter(layout.start().iter().map(|&chance| chance > 0.0));
    is_reached.resize(layout.state_count(), false);
    let mut rates = vec![0.0_f64; layout.horizon()];
    for state in layout.states() {
        if !is_reached[state.index()] {
            continue;
        }
        let Choice { action, probability, .. } = planner.policy.favourite(state);
        let Pair { left, right } = Pair::from_action(action, planner.arms);
        if left != right || action != planner.favourite(state) {
            return vec![1.0; layout.horizon()];
        }
        let rate = &mut rates[layout.layer_of(state)];
        *rate = rate.max(1.0 - probability);
        mdp.successors(state, action).for_each(|(next, _)| is_reached[next.index()] = true);
    }
    rates
}

/// Sends so many `episodes` to `states` by their `chances`, as one multinomial draw, and adds them to `arrivals`.
fn deal(
    mut episodes: u64,
    states: impl Iterator<Item = u32>,
    chances: &[f64],
    arrivals: &mut BTreeMap<State, u64>,
    random: &mut Random,
) {
    let last = chances.iter().rposition(|&chance| chance > 0.0);
    let mut rest = 1.0;
    for (place, (state, &chance)) in states.zip(chances).enumerate() {
        let takes_all = Some(place) == last || chance >= rest;
        let count = if takes_all { episodes } else { binomial(random, episodes, chance / rest) };
        if count > 0 {
            *arrivals.entry(State::new(state as usize)).or_insert(0) += count;
        }
        episodes -= count;
        rest -= chance;
        if episodes == 0 {
            break;
        }
    }
}

#[cfg(test)]
mod tests;
