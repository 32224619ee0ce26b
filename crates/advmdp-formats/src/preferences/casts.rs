//! A log's duels in order of time, with their voters.

use crate::preferences::entries::{Evidence, PairResults, Preferences};
use crate::preferences::votes::{Vote, Votes};

/// Some duels of one pair, with who judged them and when, as far as the file says.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cast<'a> {
    /// How they went.
    pub results: PairResults<'a>,
    /// Their cell in the column of voters.
    pub voter: Option<&'a str>,
    /// Nanoseconds since 1970, where a plain number is taken for seconds. In a log with no voters, it
    /// may be the first time of their window.
    pub instant: Option<i128>,
}

impl Preferences {
    /// The [`results`](Self::results) in order of time, vote by vote if the log has voters.
    pub fn casts(&self) -> Option<Vec<Cast<'_>>> {
        let Votes { all, voters, instants, .. } = &self.votes;
        let Some(voters) = voters else {
            let cast = |results| {
                let PairResults { window, .. } = results;
                Cast { results, voter: None, instant: self.starts.get(window).copied() }
            };
            return Some(self.results()?.into_iter().map(cast).collect());
        };
        let mut votes = Vec::from_iter(all);
        votes.sort_unstable_by_key(|vote| (instants.get(vote.place), vote.place));
        let cast = |vote: &Vote| {
            let left_wins = vote.duels * f64::from(vote.outcome as u8) / 2.0;
            let results = PairResults {
                window: vote.duel.window as usize,
                state: self.states().get(vote.duel.state as usize).map(String::as_str),
                arms: vote.duel.arms.map(|arm| arm as usize),
                wins: [left_wins, vote.duels - left_wins],
                has_sides: self.evidence == Evidence::Duels { has_sides: true },
            };
            let voter = vote.clusters[voters.slot].map(|hash| voters.names[&hash].as_str());
            Cast { results, voter, instant: instants.get(vote.place).copied() }
        };
        Some(votes.into_iter().map(cast).collect())
    }
}
