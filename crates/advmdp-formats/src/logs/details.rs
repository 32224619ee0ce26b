//! Keeping a log's votes one by one, where it has voters, prompts or controls.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::num::NonZeroU64;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use mdp_core::{Result, ensure};

use crate::logs::replay::Windows;
use crate::options::PreferenceOptions;
use crate::preferences::duel::{Duel, NO_STATE, Outcome};
use crate::preferences::entries::{Preferences, find};
use crate::preferences::votes::{Control, Vote, Voters, Votes};
use crate::preferences::wins::{Weight, duels};
use crate::rows::cursor::Rows;
use crate::rows::extras::is_of_prompts;
use crate::text::lines::shown;
use crate::text::names::without_point;

/// A column that only its name makes one of clusters needs this many different values. Fewer, such as
/// two judges, are more likely the whole of what is measured than a sample of it.
const FEWEST_CLUSTERS: usize = 5;

/// The votes so far, with the arms and states numbered as they came.
pub(crate) struct Details {
    clusters: Vec<String>,
    controls: Vec<Control>,
    voters: Option<Voters>,
    votes: Vec<Vote>,
    /// The places of the votes that `A` won, before it was known which side that is.
    undecided: Vec<usize>,
    /// In a replay, each vote's time with the day first and with the month first.
    instants: Vec<[i128; 2]>,
    /// How many votes lack a control's value.
    gaps: u64,
}

/// What is known only at the end of a log.
pub(crate) struct Ending<'a> {
    pub(crate) side_of_a: Outcome,
    pub(crate) windows: Option<&'a Windows>,
    /// The names of the arms and of the states, in the order that they came.
    pub(crate) arms: &'a [String],
    pub(crate) states: &'a [String],
}

impl Details {
    /// There are none if the log has no such column.
    pub(crate) fn new(rows: &mut Rows, options: &PreferenceOptions) -> Result<Option<Self>> {
        let cluster_count = rows.find_extras(options)?;
        let (clusters, controls) = rows.extra_titles().split_at(cluster_count);
        let control = |titles: &[String; 2]| Control { titles: titles.clone(), values: Vec::new() };
        let voter_slot = clusters.iter().position(|title| !is_of_prompts(title));
        Ok((!rows.extra_titles().is_empty()).then(|| Self {
            clusters: clusters.to_vec(),
            controls: controls.as_chunks().0.iter().map(control).collect(),
            voters: voter_slot.map(|slot| Voters { slot, names: HashMap::default() }),
            votes: Vec::new(),
            undecided: Vec::new(),
            instants: Vec::new(),
            gaps: 0,
        }))
    }

    /// Keeps `weight` duels of the present row. With no `outcome`, they were won by `A`.
    pub(crate) fn add(
        &mut self,
        rows: &Rows,
        duel: Duel,
        outcome: Option<Outcome>,
        weight: Weight,
        instants: Option<[i128; 2]>,
    ) -> Result<()> {
        if weight == 0 {
            return Ok(());
        }
        let number = |cell| NonZeroU64::new(FixedState::default().hash_one(without_point(cell)));
        let mut clusters = [None; 2];
        for (extra, cluster) in clusters.iter_mut().enumerate().take(self.clusters.len()) {
            *cluster = rows.extra(extra).and_then(number);
        }
        if let Some(Voters { slot, names }) = &mut self.voters
            && let Some(hash) = clusters[*slot]
        {
            let name = || without_point(rows.extra(*slot).unwrap_or_default()).to_owned();
            names.entry(hash).or_insert_with(name);
        }
        let mut has_gap = false;
        for (left, control) in (self.clusters.len()..).step_by(2).zip(&mut self.controls) {
            let values = rows.extra_number(left)?.zip(rows.extra_number(left + 1)?);
            has_gap |= values.is_none();
            control.values.push(values.map_or([0.0; 2], Into::into));
        }
        self.gaps += u64::from(has_gap);
        self.undecided.extend(outcome.is_none().then_some(self.votes.len()));
        self.instants.extend(instants);
        self.votes.push(Vote {
            duel,
            outcome: outcome.unwrap_or(Outcome::Tie),
            duels: duels(weight),
            clusters,
            place: self.votes.len(),
        });
        Ok(())
    }

    /// Gives `file` the votes among its arms, unless they say no more than its counts do.
    pub(crate) fn finish(
        self,
        ending: &Ending,
        options: &PreferenceOptions,
        file: &mut Preferences,
    ) -> Result<()> {
        let Self { clusters, controls, voters, mut votes, undecided, instants, gaps } = self;
        ensure!(gaps < votes.len() as u64, "no row has a number in every column of `control`");
        if gaps > 0 {
            file.notes.push(format!("votes that lack a control, and count as level in it: {gaps}"));
        }
        let mut titles = [None, None];
        for (slot, title) in clusters.into_iter().enumerate() {
            let count = few_different(votes.iter().filter_map(|vote| vote.clusters[slot]));
            let is_given = options.cluster.is_some();
            ensure!(
                count >= 2 || !is_given,
                "`cluster` needs at least 2 different values, but the column {} has {count}",
                shown(&title)
            );
            if is_given || count == FEWEST_CLUSTERS {
                titles[slot] = Some(title);
            } else if count >= 2 {
                file.notes.push(format!(
                    "the column {} has only {count} different values, so it doesn't cluster the votes unless --cluster names it",
                    shown(&title)
                ));
            }
        }
        let voters = voters.filter(|voters| !voters.names.is_empty());
        if titles == [None, None] && controls.is_empty() && voters.is_none() {
            return Ok(());
        }

        undecided.into_iter().for_each(|place| votes[place].outcome = ending.side_of_a);
        let arms = Vec::from_iter(ending.arms.iter().map(|name| find(file.arms(), name)));
        let states = Vec::from_iter(ending.states.iter().map(|name| find(file.states(), name)));
        votes.retain_mut(|Vote { duel, place, .. }| {
            let [Some(left), Some(right)] = duel.arms.map(|arm| arms[arm as usize]) else {
                return false;
            };
            let state = states.get(duel.state as usize).copied().flatten();
            *duel = Duel {
                window: ending.windows.map_or(0, |windows| windows.of(instants[*place])),
                state: state.map_or(NO_STATE, |state| state as u32),
                arms: [left as u32, right as u32],
            };
            true
        });
        votes.sort_unstable_by_key(|vote| {
            let [left, right] = vote.duel.arms;
            (left.min(right), left.max(right), left, vote.place)
        });
        let instants = ending.windows.map_or(Vec::new(), |windows| {
            instants.into_iter().map(|both| windows.instant(both)).collect()
        });
        file.votes = Votes { all: votes, clusters: titles, controls, voters, instants };
        Ok(())
    }
}

/// How many different `clusters` there are, up to [`FEWEST_CLUSTERS`].
fn few_different(clusters: impl Iterator<Item = NonZeroU64>) -> usize {
    let mut seen = BTreeSet::new();
    clusters.filter(|&cluster| seen.insert(cluster)).take(FEWEST_CLUSTERS).count()
}
