//! Preferences from any of the formats that hold them.

use mdp_core::support::{check_limit, natural_order, unknown_name};
use mdp_core::{Error, Result, ensure, limits};
use preference::PreferenceMatrix;

use crate::preferences::standings::Standings;
use crate::text::lines::{at_line, listed, shown};
use crate::text::names::{Names, doubts};

/// The state of the rows that have none.
pub(crate) const NO_STATE: u32 = u32::MAX;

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

/// A state, two arms, and the wins of each.
pub type PairResults<'a> = (Option<&'a str>, [usize; 2], [f64; 2]);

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

/// What [`read_preferences`](crate::read_preferences) found: a matrix for each window of time and each state.
#[derive(Clone, Debug)]
pub struct Preferences {
    arms: Vec<String>,
    states: Vec<String>,
    /// Sorted by window, state and arms. No window is empty.
    entries: Vec<Entry>,
    counts_duels: bool,
    has_stateless_rows: bool,
    notes: Vec<String>,
}

impl Preferences {
    /// `arms` and `states` are in natural order, and there are at least 2 arms.
    pub(crate) fn new(
        arms: Vec<String>,
        states: Vec<String>,
        mut entries: Vec<Entry>,
        counts_duels: bool,
        mut notes: Vec<String>,
    ) -> Result<Self> {
        check_limit("arms", arms.len() as f64, limits::ARMS)?;
        entries.sort_unstable_by_key(|entry| (entry.window, entry.state, entry.arms));
        notes.extend(doubts("arms", &arms));
        notes.extend(doubts("states", &states));
        let has_stateless_rows = entries.iter().any(|entry| entry.state == NO_STATE);
        let mut all = Self { arms, states, entries, counts_duels, has_stateless_rows, notes };
        all.notes.extend(all.unseen_note());
        Ok(all)
    }

    fn unseen_note(&self) -> Option<String> {
        let matrices = self.windows() * (self.states.len() + usize::from(self.has_stateless_rows));
        let pairs = (self.arms.len() * (self.arms.len() - 1) / 2).saturating_mul(matrices);
        let unseen = pairs.saturating_sub(self.entries.len());
        let over = match (self.windows() > 1, matrices > self.windows()) {
            (false, false) => "",
            (false, true) => ", over all states,",
            (true, false) => ", over all windows,",
            (true, true) => ", over all windows and states,",
        };
        let how = if self.counts_duels { "never met" } else { "aren't listed" };
        (unseen > 0).then(|| format!("{unseen} of {pairs} pairs{over} {how}, and count as even"))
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
        let windows = self.windows();
        ensure!(window < windows, "there is no window {window}; they are 0 to {}", windows - 1);
        let (key, places) = ((window as u32, self.state(state)?), self.places(arms)?);
        let from = self.entries.partition_point(|entry| (entry.window, entry.state) < key);
        let entries = self.entries[from..].iter();
        pool(entries.take_while(|entry| (entry.window, entry.state) == key), &places)
    }

    /// The preferences over all windows: of `state`, or of all rows together if it is `None`.
    /// Taking states together adds up a log's duels, and averages a table's probabilities over the
    /// states that list a pair.
    pub fn standings(&self, state: Option<&str>) -> Result<Standings> {
        let state = state.map(|state| self.state(Some(state))).transpose()?;
        let entries = self.entries.iter().filter(|entry| state.is_none_or(|s| s == entry.state));
        let count = self.arms.len();
        let (mut duels, mut met) = (vec![0.0; count], vec![false; count * count]);
        let mut opponents = vec![0; count];
        for Entry { arms, wins, .. } in entries.clone() {
            let arms = arms.map(|arm| arm as usize);
            let is_new = !std::mem::replace(&mut met[arms[0] * count + arms[1]], true);
            for arm in arms {
                duels[arm] += wins[0] + wins[1];
                opponents[arm] += usize::from(is_new);
            }
        }
        let matrix = pool(entries, &(0..count).collect::<Vec<_>>())?;
        Ok(Standings { matrix, duels: self.counts_duels.then_some(duels), opponents })
    }

    /// Each state's results of each pair that met, unless the file holds probabilities.
    pub(crate) fn results(&self) -> Option<Vec<PairResults<'_>>> {
        let results = self.entries.iter().map(|entry| {
            let state = self.states.get(entry.state as usize).map(String::as_str);
            (state, entry.arms.map(|arm| arm as usize), entry.wins)
        });
        self.counts_duels.then(|| results.collect())
    }

    /// The number of the state whose rows hold for `state`.
    fn state(&self, state: Option<&str>) -> Result<u32> {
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

fn find(names: &[String], name: &str) -> Option<usize> {
    names.binary_search_by(|known| natural_order(known, name)).ok()
}

/// The matrix of shares of the wins in `entries`, with each arm at its place.
fn pool<'a>(
    entries: impl Iterator<Item = &'a Entry>,
    places: &[usize],
) -> Result<PreferenceMatrix> {
    let count = places.len();
    let mut wins = vec![0.0; count * count];
    for entry in entries {
        let [i, j] = entry.arms.map(|arm| places[arm as usize]);
        wins[i * count + j] += entry.wins[0];
        wins[j * count + i] += entry.wins[1];
    }
    PreferenceMatrix::from_fn(count, |i, j| {
        let (won, lost) =
            (wins[i.index() * count + j.index()], wins[j.index() * count + i.index()]);
        if won + lost > 0.0 { won / (won + lost) } else { 0.5 }
    })
}
