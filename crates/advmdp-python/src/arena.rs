//! An arena, called without the GIL.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use advmdp_arena::{ArenaOptions, Context, Share, Votes};
use advmdp_formats::{PreferenceOptions, spelling};
use mdp_core::DeclaredOptions;
use pyo3::prelude::*;

use crate::calls::{self, call};
use crate::convert::{Result, Scalars, to_options, to_vote};
use crate::source::Source;
use crate::transitions::Transitions;

/// The keys of the dict that `advmdp.Arena` makes from its arguments.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Arguments {
    arms: Vec<String>,
    seed: Option<u64>,
    states: Vec<String>,
    /// `None` pools all the states.
    groups: Option<Vec<Vec<String>>>,
    flow: Option<(Transitions, usize, Option<f64>)>,
    same_arm: bool,
    expires_after: Duration,
}

/// A name, a Borda score, its interval, the chance of being best, and the votes.
type Standing = (String, f64, f64, f64, f64, f64);

/// The keys are the fields of `advmdp.Change`.
#[derive(IntoPyObject)]
struct Change {
    time: SystemTime,
    state: String,
    arm: String,
    other: Option<String>,
    before: f64,
    after: f64,
    votes: u64,
    is_common: bool,
}

/// The keys of the dict that says which votes are meant. Times are counted from 1970.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Selection {
    voter: Option<String>,
    since: Option<Duration>,
    until: Option<Duration>,
}

impl Selection {
    fn to_votes(&self) -> Votes {
        let mut votes = Votes::new();
        if let Some(voter) = &self.voter {
            votes = votes.voter(voter);
        }
        if let Some(since) = self.since {
            votes = votes.since(SystemTime::UNIX_EPOCH + since);
        }
        if let Some(until) = self.until {
            votes = votes.until(SystemTime::UNIX_EPOCH + until);
        }
        votes
    }
}

#[pyclass(frozen, module = "advmdp._native")]
pub(crate) struct Arena(advmdp_arena::Arena);

#[pymethods]
impl Arena {
    #[new]
    fn new(py: Python<'_>, path: Option<PathBuf>, given: Arguments) -> Result<Self> {
        let mut options = ArenaOptions::new().arms(&given.arms).states(&given.states);
        if let Some(seed) = given.seed {
            options = options.seed(seed);
        }
        options = options.same_arm(given.same_arm).expires_after(given.expires_after);
        options = match given.groups {
            Some(groups) => groups.iter().fold(options, |options, group| options.pool(group)),
            None => options.pool_all(),
        };
        if let Some((transitions, horizon, ended_loss)) = given.flow {
            options = options.flow(transitions.into_table()?, horizon, ended_loss);
        }
        Ok(Self(call(py, || match path {
            Some(path) => advmdp_arena::Arena::open(path, &options),
            None => advmdp_arena::Arena::in_memory(&options),
        })?))
    }

    fn ask(
        &self,
        py: Python<'_>,
        state: Option<&str>,
        step: Option<usize>,
        available: Option<Vec<String>>,
    ) -> Result<(String, String, String, f64)> {
        let mut context = Context::new();
        if let Some(state) = state {
            context = context.state(state);
        }
        if let Some(step) = step {
            context = context.step(step);
        }
        if let Some(arms) = available {
            context = context.available(&arms);
        }
        let ask = call(py, || self.0.ask(&context))?;
        Ok((ask.ticket, ask.left, ask.right, ask.probability))
    }

    fn vote(
        &self,
        py: Python<'_>,
        ticket: &str,
        winner: Option<&str>,
        tie: bool,
        voter: Option<&str>,
    ) -> Result<()> {
        call(py, || self.0.vote_by(voter, ticket, to_vote(winner, tie)))
    }

    fn observe(
        &self,
        py: Python<'_>,
        state: Option<&str>,
        arms: [String; 2],
        winner: Option<&str>,
        tie: bool,
        voter: Option<&str>,
    ) -> Result<()> {
        call(py, || self.0.observe_by(voter, state, &arms[0], &arms[1], to_vote(winner, tie)))
    }

    /// The arms that joined as retired ones, and the reader's notes.
    fn observe_log(
        &self,
        py: Python<'_>,
        log: Source,
        state: Option<&str>,
        options: Scalars,
    ) -> Result<(Vec<String>, Vec<String>)> {
        let options = PreferenceOptions::from_options(&to_options(options))?;
        let log = log.reread(py, |log| log.for_warm_start(&options))?;
        call(py, || {
            if self.0.has_counted(&log, state)? {
                let note = "the arena has already counted a log with just these results, and doesn't count it again";
                return Ok((Vec::new(), vec![note.to_owned()]));
            }
            Ok((self.0.observe_log(&log, state)?, log.notes().to_vec()))
        })
    }

    fn add(&self, py: Python<'_>, arm: &str) -> Result<()> {
        call(py, || self.0.add(arm))
    }

    fn retire(&self, py: Python<'_>, arm: &str) -> Result<()> {
        call(py, || self.0.retire(arm))
    }

    fn arms(&self, py: Python<'_>) -> Result<Vec<String>> {
        call(py, || self.0.arms())
    }

    /// Those of `arms` that it has never had, and the arms in play that aren't among `arms`.
    fn differences(&self, py: Python<'_>, arms: Vec<String>) -> Result<(Vec<String>, Vec<String>)> {
        let given = arms.iter().map(|arm| spelling(arm)).collect::<mdp_core::Result<Vec<_>>>()?;
        let mut active = self.arms(py)?;
        let retired = self.retired(py)?;
        let mut new = given.clone();
        new.retain(|arm| !active.contains(arm) && !retired.contains(arm));
        active.retain(|arm| !given.contains(arm));
        Ok((new, active))
    }

    fn retired(&self, py: Python<'_>) -> Result<Vec<String>> {
        call(py, || self.0.retired())
    }

    fn ranking(&self, py: Python<'_>, state: Option<&str>) -> Result<(Vec<Standing>, f64)> {
        let ranking = call(py, || self.0.ranking(state))?;
        let arms = ranking
            .arms
            .into_iter()
            .map(|arm| (arm.name, arm.borda, arm.low, arm.high, arm.chance_best, arm.votes));
        Ok((arms.collect(), ranking.expected_loss))
    }

    fn changes(&self, py: Python<'_>) -> Result<Vec<Change>> {
        let change = |change| {
            let advmdp_arena::Change {
                time,
                state,
                arm,
                other,
                before,
                after,
                votes,
                is_common,
                ..
            } = change;
            Change { time, state, arm, other, before, after, votes, is_common }
        };
        Ok(call(py, || self.0.changes())?.into_iter().map(change).collect())
    }

    /// The probability, its interval, and the chance that it is over a half.
    fn compare(
        &self,
        py: Python<'_>,
        one: &str,
        other: &str,
        state: Option<&str>,
    ) -> Result<[f64; 4]> {
        let found = call(py, || self.0.compare(one, other, state))?;
        Ok([found.probability, found.low, found.high, found.chance_better])
    }

    fn add_state(&self, py: Python<'_>, state: &str) -> Result<()> {
        call(py, || self.0.add_state(state))
    }

    fn states(&self, py: Python<'_>) -> Result<Vec<String>> {
        call(py, || self.0.states())
    }

    fn set_share(&self, py: Python<'_>, arm: &str, least: f64, most: f64) -> Result<()> {
        call(py, || self.0.set_share(arm, Share::new().least(least).most(most)))
    }

    fn shares(&self, py: Python<'_>) -> Result<Vec<(String, f64, f64)>> {
        let shares = call(py, || self.0.shares())?;
        Ok(shares.into_iter().map(|(arm, share)| (arm, share.least, share.most)).collect())
    }

    fn retract(&self, py: Python<'_>, votes: Selection) -> Result<u64> {
        call(py, || self.0.retract(&votes.to_votes()))
    }

    fn reinstate(&self, py: Python<'_>, votes: Selection) -> Result<u64> {
        call(py, || self.0.reinstate(&votes.to_votes()))
    }

    fn export(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        call(py, || self.0.export_to(path))
    }

    fn backup(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        call(py, || self.0.backup(path))
    }

    fn disconnect(&self) {
        self.0.disconnect();
    }

    #[staticmethod]
    fn before_fork(py: Python<'_>) {
        calls::before_fork(py);
    }

    #[staticmethod]
    fn after_fork(is_child: bool) {
        calls::after_fork(is_child);
    }
}
