//! Some of a file's rows, taken together.

use crate::preferences::duel::NO_STATE;
use mdp_core::Result;
use preference::{Arm, PreferenceMatrix, Ratings};

use crate::options::{PreferenceOptions, SideAdvantage};
use crate::preferences::entries::{Entry, Evidence, PairResults, Preferences, pool};
use crate::preferences::standings::Standings;

/// Some of a file's rows, taken together: all of them, or those of a state or a window of time.
#[derive(Clone, Debug)]
pub struct Selection<'a> {
    file: &'a Preferences,
    /// Places in the file's entries.
    entries: Vec<usize>,
    /// Places in the file's votes, if it keeps them.
    votes: Vec<usize>,
}

/// The ratings of a [`Selection`], and the preferences that go with them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rated {
    /// The ratings of the arms that have data. There are none without rows.
    pub ratings: Option<Ratings>,
    /// For each of the file's arms that has data, its number in the ratings.
    pub places: Vec<Option<Arm>>,
    /// The preferences, corrected as the ratings are, and with the unseen pairs as the options say.
    pub standings: Standings,
}

impl Preferences {
    /// The rows of `state` over all windows, or all the rows if it is `None`.
    pub fn select(&self, state: Option<&str>) -> Result<Selection<'_>> {
        let state = state.map(|state| self.state(Some(state))).transpose()?;
        let is_wanted = |own: u32| state.is_none_or(|state| state == own);
        let entries = (0..self.entries.len()).filter(|&at| is_wanted(self.entries[at].state));
        let votes = &self.votes.all;
        let votes = (0..votes.len()).filter(|&at| is_wanted(votes[at].duel.state));
        Ok(Selection { file: self, entries: entries.collect(), votes: votes.collect() })
    }

    /// The preferences over all windows: of `state`, or of all rows together if it is `None`.
    /// Taking states together adds up a log's duels, and averages a table's probabilities over the
    /// states that list a pair.
    pub fn standings(&self, state: Option<&str>) -> Result<Standings> {
        self.select(state)?.standings()
    }
}

impl<'a> Selection<'a> {
    /// The file that the rows are from.
    pub fn file(&self) -> &'a Preferences {
        self.file
    }

    /// The rows of each of the file's [`states`](Preferences::states).
    pub fn by_state(&self) -> Vec<Self> {
        self.split(self.file.states().len(), |state, _| state)
    }

    /// The rows of each of the file's [`spans`](Preferences::spans) of time.
    pub fn by_window(&self) -> Vec<Self> {
        self.split(self.file.spans().len(), |_, window| window)
    }

    /// The rows of the window `first` and of all later ones.
    #[must_use]
    pub fn since(&self, first: usize) -> Self {
        self.split(1, |_, window| u32::from((window as usize) < first)).remove(0)
    }

    /// `part_of` gives a row's part from its state and its window.
    fn split(&self, count: usize, part_of: impl Fn(u32, u32) -> u32) -> Vec<Self> {
        let mut parts =
            vec![Self { file: self.file, entries: Vec::new(), votes: Vec::new() }; count];
        for &index in &self.entries {
            let entry = &self.file.entries[index];
            if let Some(part) = parts.get_mut(part_of(entry.state, entry.window) as usize) {
                part.entries.push(index);
            }
        }
        for &index in &self.votes {
            let duel = self.file.votes.all[index].duel;
            if let Some(part) = parts.get_mut(part_of(duel.state, duel.window) as usize) {
                part.votes.push(index);
            }
        }
        parts
    }

    fn entries(&self) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().map(|&index| &self.file.entries[index])
    }

    /// The places of two arms, the lower first, and the wins of each. A pair comes once for each
    /// state and window in which it met.
    pub fn pairs(&self) -> impl Iterator<Item = ([usize; 2], [f64; 2])> {
        self.entries().map(|entry| (entry.arms.map(|arm| arm as usize), entry.wins))
    }

    /// The [`results`](Preferences::results) of these rows.
    pub fn results(&self) -> Vec<PairResults<'a>> {
        self.file.results_of(self.entries.iter().copied())
    }

    /// Fits ratings to these rows, as the `options` that the file was read with say.
    pub fn rate(&self, options: &PreferenceOptions) -> Result<Rated> {
        let file = self.file;
        let mut has_data = vec![false; file.arms().len()];
        self.pairs().flat_map(|(arms, _)| arms).for_each(|arm| has_data[arm] = true);
        let rated = Vec::from_iter((0..has_data.len()).filter(|&arm| has_data[arm]));
        let numbers =
            Vec::from_iter((0..has_data.len()).map(|arm| rated.partition_point(|&it| it < arm)));
        let places = has_data.iter().zip(&numbers).map(|(has, &it)| has.then(|| Arm::new(it)));
        let places = Vec::from_iter(places);
        if rated.is_empty() {
            return Ok(Rated { ratings: None, places, standings: self.standings()? });
        }

        let tallies = if file.votes.has_conditions() {
            file.votes.tallies(&self.votes, &numbers)
        } else {
            file.tallies(self.entries.iter().copied(), &numbers)
        };
        let mut conditions = file.votes.conditions(&self.votes);
        let has_sides = file.evidence() == Evidence::Duels { has_sides: true };
        if has_sides && options.sides == SideAdvantage::Fit {
            conditions = conditions.with_sides();
        }
        let ratings = Ratings::fit_under(rated.len(), tallies, conditions)?;

        let fills = file.fills_unseen(options);
        let unseen = |[i, j]: [usize; 2]| match (places[i], places[j]) {
            (Some(one), Some(other)) if fills => ratings.chance(one, other),
            _ => 0.5,
        };
        let all = Vec::from_iter(0..places.len());
        let matrix = match ratings.corrected_shares() {
            Some(shares) => {
                let entries = Vec::from_iter(shares.into_iter().map(|(pair, share)| {
                    let arms = [pair.left, pair.right].map(|arm| rated[arm.index()] as u32);
                    Entry::new(NO_STATE, arms, [share, 1.0 - share])
                }));
                pool(entries.iter(), &all, unseen)?
            }
            None => pool(self.entries(), &all, unseen)?,
        };
        Ok(Rated { ratings: Some(ratings), places, standings: self.standings_of(matrix) })
    }

    /// The shares of the wins in these rows, with how much data is behind them. A pair with no data is ½.
    pub fn standings(&self) -> Result<Standings> {
        let all = Vec::from_iter(0..self.file.arms().len());
        Ok(self.standings_of(pool(self.entries(), &all, |_| 0.5)?))
    }

    fn standings_of(&self, matrix: PreferenceMatrix) -> Standings {
        let count = self.file.arms().len();
        let mut duels = vec![0.0; count];
        let mut met = vec![false; count * count];
        let mut opponents = vec![0; count];
        for (arms, wins) in self.pairs() {
            let is_new = !std::mem::replace(&mut met[arms[0] * count + arms[1]], true);
            for arm in arms {
                duels[arm] += wins[0] + wins[1];
                opponents[arm] += usize::from(is_new);
            }
        }
        Standings { matrix, duels: self.file.counts_duels().then_some(duels), opponents, met }
    }
}
