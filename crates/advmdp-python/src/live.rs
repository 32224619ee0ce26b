//! Learners that a live system drives, with either feedback.

use std::path::PathBuf;
use std::sync::Mutex;

use advmdp_experiment::Catalogue;
use mdp_core::{Error, Feedback, checkpoint};
use preference::Live;
use pyo3::prelude::*;

use crate::convert::{Result, Scalars, lock, to_options, to_scalars, to_vote};
use crate::setting::Setting;

/// One episode of a live learner: its steps so far, and the outcomes that are in.
///
/// It pickles, so it can be stored or sent while it waits for its outcomes.
#[pyclass(module = "advmdp._native", from_py_object)]
#[derive(Clone)]
pub(crate) struct Episode(mdp_core::Episode);

#[pymethods]
impl Episode {
    #[new]
    fn unpickle(pickled: &[u8]) -> Result<Self> {
        Ok(Self(checkpoint::decode(pickled)?))
    }

    fn __getnewargs__(&self) -> Result<(Vec<u8>,)> {
        Ok((checkpoint::encode(&self.0)?,))
    }

    fn __repr__(&self) -> String {
        format!("<Episode {}, after {} steps>", self.number(), self.steps())
    }

    /// How many episodes began before this one.
    #[getter]
    fn number(&self) -> u64 {
        self.0.number()
    }

    /// How many steps it has made.
    #[getter]
    fn steps(&self) -> usize {
        self.0.steps().len()
    }
}

enum Driven {
    Duels(Live),
    Numeric(mdp_core::Agent),
}

/// Makes a call that `Live` and `mdp_core::Agent` both have.
macro_rules! either {
    ($agent:expr, $($call:tt)+) => {
        match &mut *lock(&$agent.0) {
            Driven::Duels(live) => live.$($call)+,
            Driven::Numeric(agent) => agent.$($call)+,
        }
    };
}

impl Driven {
    fn agent(&self) -> &mdp_core::Agent {
        match self {
            Self::Duels(live) => live.agent(),
            Self::Numeric(agent) => agent,
        }
    }

    fn duels(&mut self) -> Result<&mut Live> {
        match self {
            Self::Duels(live) => Ok(live),
            Self::Numeric(_) => Err(Error::invalid("the feedback is numeric, not duels").into()),
        }
    }

    fn numeric(&mut self) -> Result<&mut mdp_core::Agent> {
        match self {
            Self::Numeric(agent) => Ok(agent),
            Self::Duels(_) => Err(Error::invalid("the feedback is duels, not numeric").into()),
        }
    }
}

#[pyclass(frozen, module = "advmdp._native")]
pub(crate) struct Agent(Mutex<Driven>);

impl Agent {
    fn wrap(agent: mdp_core::Agent) -> Result<Self> {
        Ok(Self(Mutex::new(match agent.setting().feedback() {
            Feedback::Duels => Driven::Duels(agent.try_into()?),
            _ => Driven::Numeric(agent),
        })))
    }
}

#[pyfunction]
pub(crate) fn read_checkpoint(path: PathBuf) -> Result<Vec<u8>> {
    Ok(checkpoint::read(path)?)
}

#[pymethods]
impl Agent {
    #[new]
    fn new(
        kind: &str,
        setting: &Setting,
        options: Scalars,
        seed: u64,
        episodes: Option<u64>,
    ) -> Result<Self> {
        let setting =
            episodes.into_iter().try_fold(setting.0.clone(), mdp_core::Setting::with_episodes)?;
        let catalogue = Catalogue::new();
        let kind = catalogue.learner(kind)?;
        Self::wrap(mdp_core::Agent::new(kind, &setting, &to_options(options), seed)?)
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> Result<(Self, Vec<Episode>)> {
        let (agent, episodes) = mdp_core::Agent::from_bytes(bytes, Catalogue::new().learners())?;
        Ok((Self::wrap(agent)?, episodes.into_iter().map(Episode).collect()))
    }

    fn to_bytes(&self, episodes: Vec<Episode>) -> Result<Vec<u8>> {
        let episodes: Vec<_> = episodes.into_iter().map(|episode| episode.0).collect();
        Ok(lock(&self.0).agent().to_bytes(&episodes)?)
    }

    fn save(&self, py: Python<'_>, path: PathBuf, episodes: Vec<Episode>) -> Result<()> {
        let bytes = self.to_bytes(episodes)?;
        Ok(py.detach(|| checkpoint::write(path, &bytes))?)
    }

    fn kind(&self) -> String {
        lock(&self.0).agent().kind().name().to_owned()
    }

    fn setting(&self) -> Setting {
        Setting(lock(&self.0).agent().setting().clone())
    }

    fn parameters(&self) -> Scalars {
        to_scalars(&lock(&self.0).agent().parameters())
    }

    /// The probability of each pair.
    fn policy(&self) -> Result<Vec<f64>> {
        Ok(lock(&self.0).agent().policy()?.probabilities().to_vec())
    }

    fn warnings(&self) -> Vec<String> {
        lock(&self.0).agent().warnings()
    }

    fn begin(&self) -> Result<Episode> {
        Ok(Episode(either!(self, begin())?))
    }

    fn end(&self, episode: &mut Episode) -> Result<()> {
        Ok(either!(self, end(&mut episode.0))?)
    }

    fn finish(&self, episode: &Episode) -> Result<()> {
        Ok(either!(self, finish(&episode.0))?)
    }

    fn abandon_before(&self, number: u64) -> Result<usize> {
        Ok(either!(self, abandon_before(number))?)
    }

    fn ask(&self, episode: &mut Episode, state: &str) -> Result<(usize, String, String)> {
        let duel = lock(&self.0).duels()?.ask(&mut episode.0, state)?;
        Ok((duel.step, duel.left, duel.right))
    }

    fn report(
        &self,
        episode: &mut Episode,
        step: usize,
        winner: Option<&str>,
        tie: bool,
    ) -> Result<()> {
        let vote = to_vote(winner, tie);
        Ok(lock(&self.0).duels()?.report(&mut episode.0, step, vote)?)
    }

    fn best_pair(&self, step: usize, state: &str) -> Result<Option<(String, String)>> {
        let mut driven = lock(&self.0);
        let pair = driven.duels()?.best_pair(step, state)?;
        Ok(pair.map(|(left, right)| (left.to_owned(), right.to_owned())))
    }

    fn borda_scores(&self, step: usize, state: &str) -> Result<Option<Vec<(String, f64)>>> {
        let owned = |(arm, score): (&str, f64)| (arm.to_owned(), score);
        let mut driven = lock(&self.0);
        let scores = driven.duels()?.borda_scores(step, state)?;
        Ok(scores.map(|scores| scores.into_iter().map(owned).collect()))
    }

    fn act(&self, episode: &mut Episode, state: &str) -> Result<String> {
        Ok(lock(&self.0).numeric()?.act_by_name(&mut episode.0, state)?)
    }

    fn record(&self, episode: &mut Episode, step: usize, outcome: Option<f64>) -> Result<()> {
        Ok(lock(&self.0).agent().record(&mut episode.0, step, outcome)?)
    }

    fn confirm_setting(&self, name: &str, setting: &Setting) -> Result<()> {
        Ok(lock(&self.0).numeric()?.confirm_setting(&setting.0).map_err(|error| error.at(name))?)
    }

    fn best_action(&self, step: usize, state: &str) -> Result<Option<String>> {
        Ok(lock(&self.0).agent().best_action_by_name(step, state)?)
    }
}
