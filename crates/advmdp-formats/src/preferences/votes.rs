//! A log's votes one by one, with their voters, their prompts and their controls.

use std::num::NonZeroU64;

use foldhash::HashMap;
use preference::{Arm, Conditions, Pair, Tally};

use crate::preferences::duel::{Duel, Outcome};

/// A log's column of voters.
#[derive(Clone, Debug)]
pub(crate) struct Voters {
    /// Its place among the columns of clusters.
    pub(crate) slot: usize,
    /// The cell that has each hash.
    pub(crate) names: HashMap<NonZeroU64, String>,
}

/// The duels of one row that had one outcome.
#[derive(Clone, Debug)]
pub(crate) struct Vote {
    pub(crate) duel: Duel,
    pub(crate) outcome: Outcome,
    pub(crate) duels: f64,
    /// A hash of its cell in each column of clusters.
    pub(crate) clusters: [Option<NonZeroU64>; 2],
    /// Its place in the file's order of votes.
    pub(crate) place: usize,
}

/// A measure of the left and of the right arm.
#[derive(Clone, Debug)]
pub(crate) struct Control {
    pub(crate) titles: [String; 2],
    /// In the file's order of votes.
    pub(crate) values: Vec<[f64; 2]>,
}

/// It is empty for a file that has no voters, clusters or controls.
#[derive(Clone, Debug, Default)]
pub(crate) struct Votes {
    /// Those of one pair are together.
    pub(crate) all: Vec<Vote>,
    /// The title of each column of clusters that is used.
    pub(crate) clusters: [Option<String>; 2],
    pub(crate) controls: Vec<Control>,
    pub(crate) voters: Option<Voters>,
    /// In a replay, the time of each vote, in the file's order of votes.
    pub(crate) instants: Vec<i128>,
}

impl Votes {
    /// Whether ratings need the votes one by one.
    pub(crate) fn has_conditions(&self) -> bool {
        self.clusters != [None, None] || !self.controls.is_empty()
    }

    /// A tally for each of the `chosen` votes, with each arm at its place.
    pub(super) fn tallies(&self, chosen: &[usize], places: &[usize]) -> Vec<Tally> {
        let tally = |&index: &usize| {
            let Vote { duel, outcome, duels, .. } = self.all[index];
            let [left, right] = duel.arms.map(|arm| Arm::new(places[arm as usize]));
            let [losses, ties, wins] =
                Outcome::ALL.map(|it| if it == outcome { duels } else { 0.0 });
            Tally::new(Pair { left, right }, wins, ties, losses)
        };
        chosen.iter().map(tally).collect()
    }

    /// The clusters and the controls of the `chosen` votes.
    pub(super) fn conditions(&self, chosen: &[usize]) -> Conditions {
        let votes = || chosen.iter().map(|&index| &self.all[index]);
        let mut conditions = Conditions::default();
        for slot in (0..self.clusters.len()).filter(|&slot| self.clusters[slot].is_some()) {
            conditions = conditions.with_clusters(votes().map(|it| it.clusters[slot]).collect());
        }
        for Control { values, .. } in &self.controls {
            conditions = conditions.with_control(votes().map(|it| values[it.place]).collect());
        }
        conditions
    }
}
