//! The duels of each pair of arms.

use mdp_core::{Result, ensure, limits};

/// For each pair of different arms, its duels and the wins of its later arm. A tie is half a win.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Votes {
    arms: usize,
    /// In the order of [`pairs_below`], which adding an arm only lengthens.
    counts: Vec<[f64; 2]>,
}

/// Every [i, j] with j < i < `arms`.
pub(crate) fn pairs_below(arms: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..arms).flat_map(|i| (0..i).map(move |j| [i, j]))
}

/// The place of two different arms in that order.
#[inline]
pub(crate) fn slot(one: usize, other: usize) -> usize {
    let (i, j) = (one.max(other), one.min(other));
    i * (i - 1) / 2 + j
}

impl Votes {
    pub(crate) fn new(arms: usize) -> Self {
        Self { arms, counts: vec![[0.0; 2]; arms * arms.saturating_sub(1) / 2] }
    }

    #[inline]
    pub(crate) fn arms(&self) -> usize {
        self.arms
    }

    pub(crate) fn add_arm(&mut self) {
        self.counts.resize(self.counts.len() + self.arms, [0.0; 2]);
        self.arms += 1;
    }

    /// Counts `duels` between two different arms, of which `left` won `wins`.
    #[inline]
    pub(crate) fn add(&mut self, [left, right]: [usize; 2], duels: f64, wins: f64) {
        let count = &mut self.counts[slot(left, right)];
        count[0] += duels;
        count[1] += if left > right { wins } else { duels - wins };
    }

    pub(crate) fn counts(&self) -> &[[f64; 2]] {
        &self.counts
    }

    pub(crate) fn total(&self) -> f64 {
        self.counts.iter().map(|count| count[0]).sum()
    }

    /// Multiplies each pair's counts by its `factor`.
    pub(crate) fn scale(&mut self, factor: impl Fn([usize; 2]) -> f64) {
        for (pair, count) in pairs_below(self.arms).zip(&mut self.counts) {
            *count = count.map(|count| count * factor(pair));
        }
    }

    /// Takes up saved counts, after checking them.
    pub(crate) fn restore(&mut self, counts: Vec<[f64; 2]>) -> Result<()> {
        let most = 1e4 * limits::EPISODES as f64;
        let possible = |&[duels, wins]: &[f64; 2]| duels <= most && (0.0..=duels).contains(&wins);
        ensure!(
            counts.len() == self.counts.len() && counts.iter().all(possible),
            Checkpoint,
            "the saved votes can't be right"
        );
        self.counts = counts;
        Ok(())
    }
}
