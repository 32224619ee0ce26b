//! Drawing from a policy by its running sums, in constant time on average.

use std::ops::Range;

use mdp_core::{Policy, Random, State};

#[derive(Debug, Default)]
pub(super) struct Cumulative {
    /// The running sums of each state's probabilities.
    sums: Vec<f64>,
    /// For each state and each of `parts` equal parts of a draw's range, the first action that it can give.
    /// `parts` is a power of 2, so no rounding can put a draw before its part.
    guides: Vec<u32>,
    parts: usize,
}

impl Cumulative {
    pub(super) fn set(&mut self, policy: &Policy) {
        self.parts = policy.layout().max_actions().next_power_of_two();
        self.sums.clear();
        self.guides.clear();
        for state in policy.layout().states() {
            let (first, mut sum, mut action) = (self.sums.len(), 0.0, 0);
            self.sums.extend(policy.at(state).iter().map(|probability| {
                sum += probability;
                sum
            }));
            let (sums, step) = (&self.sums[first..self.sums.len() - 1], 1.0 / self.parts as f64);
            self.guides.extend((0..self.parts).map(|part| {
                action += passed(&sums[action..], part as f64 * step * sum);
                action as u32
            }));
        }
    }

    /// An action of `state`, whose pairs are `pairs`.
    #[inline(always)]
    pub(super) fn draw(&self, state: State, pairs: Range<usize>, random: &mut Random) -> usize {
        let share = random.uniform();
        let first = self.guides
            [state.index() * self.parts + (share * self.parts as f64) as u32 as usize]
            as usize;
        first
            + passed(
                &self.sums[pairs.start + first..pairs.end - 1],
                share * self.sums[pairs.end - 1],
            )
    }
}

#[inline(always)]
fn passed(sums: &[f64], draw: f64) -> usize {
    sums.iter().take_while(|&&sum| sum <= draw).count()
}
