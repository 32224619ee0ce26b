//! Preferences from any of the formats that hold them.

use std::ops::Range;

use mdp_core::names::natural_order;
use mdp_core::{Error, Result, ensure, limits, unknown_name};
use preference::{Arm, Pair, PreferenceMatrix, Ratings, Tally};

use crate::options::{PreferenceOptions, Unseen};
use crate::preferences::duel::NO_STATE;
use crate::preferences::votes::Votes;
use crate::text::lines::{at_line, listed, shown};
use crate::text::names::{Names, doubts};

/// Refuses a file whose only arm is first named on `line`.
pub(crate) fn check_arms(arms: &Names, line: u64) -> Result<()> {
    match &arms.names[..] {
        [only] => Err(at_line(
            line,
            format!("{} is the only arm, but a duel needs at least 2", shown(only)),
        )),
        _ => Ok(()),
    }
}

const COUNT_AS_EVEN: &str = "count as even";

/// How the duels of two arms went, in one window and state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PairResults<'a> {
    /// The window of time, from 0.
    pub window: usize,
    /// The state, if the rows have one.
    pub state: Option<&'a str>,
    /// The places of the two arms.
    pub arms: [usize; 2],
    /// The wins of each, with a tie as half.
    pub wins: [f64; 2],
    /// Whether the first arm was on the left. If not, the file doesn't say which was.
    pub has_sides: bool,
}

/// What is known of two arms, the lower first, in one window and state.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub(crate) window: u32,
    pub(crate) state: u32,
    pub(crate) arms: [u32; 2],
    /// Each arm's wins, or its chance of winning. They aren't both 0.
    pub(crate) wins: [f64; 2],
}

impl Entry {
    /// The entry of the first window for two arms in either order.
    pub(crate) fn new(state: u32, mut arms: [u32; 2], mut wins: [f64; 2]) -> Self {
        if arms[0] > arms[1] {
            arms.reverse();
            wins.reverse();
        }
        Self { window: 0, state, arms, wins }
    }
}

/// The times of a window's duels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    /// The first time.
    pub from: String,
    /// The last time.
    pub to: String,
}

/// What a file's numbers are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// Stated chances of winning, with no number of duels behind them.
    Probabilities,
    /// Duels that are counted from ballots. Those of one ballot aren't independent.
    Ballots,
    /// Duels that were played.
    Duels {
        /// Whether the file says which arm was on the left.
        has_sides: bool,
    },
}

/// What [`read_preferences`](crate::read_preferences) found: a matrix for each window of time and each state.
#[derive(Clone, Debug)]
pub struct Preferences {
    arms: Vec<String>,
    states: Vec<String>,
    /// Sorted by window, state and arms. No window is empty.
    pub(crate) entries: Vec<Entry>,
    /// For each entry of a log, with its first arm on the left and on the right: the left arm's losses, ties and wins.
    pub(crate) outcomes: Vec<[[f64; 3]; 2]>,
    pub(crate) votes: Votes,
    pub(crate) spans: Vec<Span>,
    /// The first instant of each window, in nanoseconds since 1970.
    pub(crate) starts: Vec<i128>,
    pub(crate) dates: Option<String>,
    pub(crate) by_date: Option<Box<Self>>,
    pub(crate) evidence: Evidence,
    has_stateless_rows: bool,
    pub(crate) notes: Vec<String>,
}

impl Preferences {
    /// `arms` and `states` are in natural order, and there are at least 2 arms.
    pub(crate) fn new(
        arms: Vec<String>,
        states: Vec<String>,
        mut entries: Vec<Entry>,
        evidence: Evidence,
        mut notes: Vec<String>,
    ) -> Result<Self> {
        limits::check("arms", arms.len() as f64, limits::ARMS)?;
        entries.sort_unstable_by_key(|entry| (entry.window, entry.state, entry.arms));
        notes.extend(doubts("arms", &arms));
        notes.extend(doubts("states", &states));
        let has_stateless_rows = entries.iter().any(|entry| entry.state == NO_STATE);
        let mut all = Self {
            arms,
            states,
            entries,
            outcomes: Vec::new(),
            votes: Votes::default(),
            spans: Vec::new(),
            starts: Vec::new(),
            dates: None,
            by_date: None,
            evidence,
            has_stateless_rows,
            notes,
        };
        all.notes.extend(all.unseen_note(COUNT_AS_EVEN));
        Ok(all)
    }

    /// Whether `options` have the pairs with no data filled in from the ratings.
    pub fn fills_unseen(&self, options: &PreferenceOptions) -> bool {
        options.unseen.map_or(self.counts_duels(), |unseen| unseen == Unseen::Fit)
    }

    pub(crate) fn counts_duels(&self) -> bool {
        self.evidence != Evidence::Probabilities
    }

    /// The [`notes`](Self::notes), as they are if the pairs with no data are filled in from the ratings.
    pub fn filled_notes(&self) -> Vec<String> {
        let usual = self.unseen_note(COUNT_AS_EVEN);
        let others = self.notes.iter().filter(|&note| Some(note) != usual.as_ref());
        others.cloned().chain(self.unseen_note("are filled in from the ratings")).collect()
    }

    /// Whether some pair has no data in some window and state.
    pub fn has_unseen_pairs(&self) -> bool {
        self.unseen_note(COUNT_AS_EVEN).is_some()
    }

    /// The titles of the columns within whose values the votes may depend on each other.
    pub fn cluster_titles(&self) -> impl Iterator<Item = &str> {
        self.votes.clusters.iter().flatten().map(String::as_str)
    }

    /// The titles of the left and the right arm's column, for each control.
    pub fn control_titles(&self) -> impl Iterator<Item = &[String; 2]> {
        self.votes.controls.iter().map(|control| &control.titles)
    }

    fn unseen_note(&self, treatment: &str) -> Option<String> {
        let matrices = self.windows() * (self.states.len() + usize::from(self.has_stateless_rows));
        let pairs = (self.arms.len() * (self.arms.len() - 1) / 2).saturating_mul(matrices);
        let unseen = pairs.saturating_sub(self.entries.len());
        let over = match (self.windows() > 1, matrices > self.windows()) {
            (false, false) => "",
            (false, true) => ", over all states,",
            (true, false) => ", over all windows,",
            (true, true) => ", over all windows and states,",
        };
        let how = if self.counts_duels() { "never met" } else { "aren't listed" };
        (unseen > 0).then(|| format!("{unseen} of {pairs} pairs{over} {how}, and {treatment}"))
    }

    /// The arms: whole numbers by value, then the other names by their text.
    pub fn arms(&self) -> &[String] {
        &self.arms
    }

    /// The number of windows of a replay, which is 1 without one.
    /// [`PreferenceOptions::windows`](crate::PreferenceOptions::windows) says how they are cut.
    pub fn windows(&self) -> usize {
        self.entries.last().map_or(1, |entry| entry.window as usize + 1)
    }

    /// The times of each window of a replay. There are none without a replay.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// What the file's numbers are.
    pub fn evidence(&self) -> Evidence {
        self.evidence
    }

    /// The states that have rows of their own, in the same order as arms have.
    pub fn states(&self) -> &[String] {
        &self.states
    }

    /// What was ignored or looks like a slip, and how many pairs have no data.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The matrix of `state` in `window`, which counts from 0. `arms` must be the file's arms, in
    /// any order, and the matrix has that order.
    ///
    /// The rows with no state hold for `None`, and for every state that has no rows in any window.
    pub fn matrix(
        &self,
        window: usize,
        state: Option<&str>,
        arms: &[String],
    ) -> Result<PreferenceMatrix> {
        pool(self.entries[self.range(window, state)?].iter(), &self.places(arms)?, |_| 0.5)
    }

    /// [`matrix`](Self::matrix), with the pairs that have no data filled in from the Bradley–Terry
    /// ratings of those that have.
    pub fn filled_matrix(
        &self,
        window: usize,
        state: Option<&str>,
        arms: &[String],
    ) -> Result<PreferenceMatrix> {
        let (range, places) = (self.range(window, state)?, self.places(arms)?);
        let ratings = Ratings::fit(arms.len(), self.tallies(range.clone(), &places))?;
        let ratings = ratings.values();
        pool(self.entries[range].iter(), &places, |[i, j]| {
            1.0 / (1.0 + libm::exp(ratings[j] - ratings[i]))
        })
    }

    fn range(&self, window: usize, state: Option<&str>) -> Result<Range<usize>> {
        let windows = self.windows();
        ensure!(window < windows, "there is no window {window}; they are 0 to {}", windows - 1);
        let key = (window as u32, self.state(state)?);
        let from = self.entries.partition_point(|entry| (entry.window, entry.state) < key);
        Ok(from..self.entries.partition_point(|entry| (entry.window, entry.state) <= key))
    }

    /// The votes of these entries, with each arm at its place.
    pub(crate) fn tallies(
        &self,
        entries: impl Iterator<Item = usize>,
        places: &[usize],
    ) -> Vec<Tally> {
        // Against the prior that an unbeaten arm needs, a stated probability weighs as 100 duels.
        let scale = if self.counts_duels() { 1.0 } else { 100.0 };
        let mut tallies = Vec::new();
        for index in entries {
            let Entry { arms, wins, .. } = self.entries[index];
            let [low, high] = arms.map(|arm| Arm::new(places[arm as usize]));
            let pairs = [Pair { left: low, right: high }, Pair { left: high, right: low }];
            match self.outcomes.get(index) {
                Some(orders) => tallies.extend(
                    pairs
                        .into_iter()
                        .zip(orders)
                        .filter(|(_, counts)| **counts != [0.0; 3])
                        .map(|(pair, &[losses, ties, wins])| Tally::new(pair, wins, ties, losses)),
                ),
                None => tallies.push(Tally::new(pairs[0], scale * wins[0], 0.0, scale * wins[1])),
            }
        }
        tallies
    }

    /// The results of each pair that met, window by window, unless the file holds probabilities. Where
    /// the file says which arm was on the left, each order of a pair has its own.
    pub fn results(&self) -> Option<Vec<PairResults<'_>>> {
        self.counts_duels().then(|| self.results_of(0..self.entries.len()))
    }

    pub(super) fn results_of(&self, entries: impl Iterator<Item = usize>) -> Vec<PairResults<'_>> {
        let has_sides = self.evidence == Evidence::Duels { has_sides: true };
        let mut results = Vec::new();
        for index in entries {
            let entry = &self.entries[index];
            let [low, high] = entry.arms.map(|arm| arm as usize);
            let state = self.states.get(entry.state as usize).map(String::as_str);
            let window = entry.window as usize;
            let both = PairResults {
                window,
                state,
                arms: [low, high],
                wins: entry.wins,
                has_sides: false,
            };
            let Some(orders) = self.outcomes.get(index).filter(|_| has_sides) else {
                results.push(both);
                continue;
            };
            for (arms, [losses, ties, wins]) in [[low, high], [high, low]].into_iter().zip(*orders)
            {
                let wins = [wins + ties / 2.0, losses + ties / 2.0];
                results.extend((wins != [0.0; 2]).then_some(PairResults {
                    arms,
                    wins,
                    has_sides,
                    ..both
                }));
            }
        }
        results
    }

    /// The log in windows of time, as finely as it has been [read](crate::Rereader::for_ranking).
    pub fn by_date(&self) -> Option<&Self> {
        Some(self.by_date.as_deref().unwrap_or(self)).filter(|log| log.windows() > 1)
    }

    /// The column that dates a log's rows: the option `time`, or one with a name such as `date`.
    pub fn column_of_dates(&self) -> Option<&str> {
        self.dates.as_deref()
    }

    /// Adds to the [`notes`](Self::notes).
    pub fn add_note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// The number of the state whose rows hold for `state`.
    pub(super) fn state(&self, state: Option<&str>) -> Result<u32> {
        match (state, state.and_then(|state| find(&self.states, state))) {
            (_, Some(own)) => Ok(own as u32),
            _ if self.has_stateless_rows => Ok(NO_STATE),
            (Some(state), _) => Err(unknown_name("state", state, &self.states).at(format_args!(
                "no rows are for the state {}, and none are without a state",
                shown(state)
            ))),
            (None, _) => Err(Error::invalid(format!(
                "every row has a state ({}), but here rows without one are needed",
                listed(&self.states)
            ))),
        }
    }

    /// Where each of our arms is among `arms`.
    fn places(&self, arms: &[String]) -> Result<Vec<usize>> {
        let (mut places, mut absent) = (vec![None; self.arms.len()], Vec::new());
        for (place, name) in arms.iter().enumerate() {
            match find(&self.arms, name) {
                Some(arm) => {
                    let is_new = places[arm].replace(place).is_none();
                    ensure!(is_new, "the arm {} is named twice", shown(name));
                }
                None => absent.push(name),
            }
        }
        let extra = self.arms.iter().zip(&places).filter(|(_, place)| place.is_none());
        let faults: Vec<_> = [("lacks", absent), ("alone has", extra.map(|arm| arm.0).collect())]
            .into_iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(verb, names)| format!("{verb} {}", listed(names)))
            .collect();
        ensure!(
            faults.is_empty(),
            UnknownName,
            "the arms must be the same everywhere, but this file {}",
            faults.join(", and ")
        );
        Ok(places.into_iter().flatten().collect())
    }
}

pub(crate) fn find(names: &[String], name: &str) -> Option<usize> {
    names.binary_search_by(|known| natural_order(known, name)).ok()
}

/// The matrix of shares of the wins in `entries`, with each arm at its place.
pub(super) fn pool<'a>(
    entries: impl Iterator<Item = &'a Entry>,
    places: &[usize],
    unseen: impl Fn([usize; 2]) -> f64,
) -> Result<PreferenceMatrix> {
    let count = places.len();
    // The pairs are in the order in which the matrix asks for them.
    let first = |row: usize| row * count - row * (row + 1) / 2;
    let mut wins = vec![[0.0; 2]; count * (count + 1) / 2];
    for entry in entries {
        let [i, j] = entry.arms.map(|arm| places[arm as usize]);
        let sums = &mut wins[first(i.min(j)) + i.max(j)];
        sums[usize::from(i > j)] += entry.wins[0];
        sums[usize::from(i < j)] += entry.wins[1];
    }
    PreferenceMatrix::from_fn(count, |i, j| {
        let [won, lost] = wins[first(i.index()) + j.index()];
        if won + lost > 0.0 { won / (won + lost) } else { unseen([i.index(), j.index()]) }
    })
}
