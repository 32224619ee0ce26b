//! A learner that is written in Python.

use std::sync::Arc;

use mdp_core::{
    Action, Behaviour, Choice, Episode, Error, Feedback, Learner, LearnerKind, Options, Policy,
    Random, Result, State,
};
use numpy::{PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::convert::to_scalars;
use crate::hosting::{Caught, Plays, keys};
use crate::setting::Setting;

/// The attributes of an `advmdp._learner.Kind`.
#[derive(FromPyObject)]
pub(crate) struct Kind {
    pub(crate) name: String,
    pub(crate) fingerprint: String,
    /// Each option, and whether it is text.
    keys: Vec<(String, bool)>,
    duels: Option<bool>,
    needs_transitions: bool,
    shows_policy: bool,
    pub(crate) is_batched: bool,
    start: Py<PyAny>,
}

impl Kind {
    pub(crate) fn into_learner_kind(self, caught: Caught) -> LearnerKind {
        let this = Arc::new(self);
        let shared = this.clone();
        let kind = LearnerKind::new(&this.name, move |setting, options| {
            Ok(Hosted {
                kind: shared.clone(),
                caught: caught.clone(),
                setting: setting.clone(),
                options: options.clone(),
                running: None,
                policy: None,
                shown: Vec::new(),
                plays: Plays::default(),
                batch: 1,
            })
        });
        let mut kind = keys(&this.keys).fold(kind, LearnerKind::with_key);
        if let Some(duels) = this.duels {
            kind = kind.with_feedback(if duels { Feedback::Duels } else { Feedback::Losses });
        }
        if this.needs_transitions { kind.with_transitions(|_| true) } else { kind }
    }
}

/// The attributes of an `advmdp._learner._Running`.
#[derive(FromPyObject)]
struct Running {
    policy: Py<PyAny>,
    as_policy: Py<PyAny>,
    choose: Py<PyAny>,
    learn: Py<PyAny>,
    learn_batch: Py<PyAny>,
    batch: Py<PyAny>,
    step: Py<PyAny>,
}

struct Hosted {
    kind: Arc<Kind>,
    caught: Caught,
    setting: mdp_core::Setting,
    options: Options,
    /// It is made in the first episode, when there is a stream to seed its generator from.
    running: Option<Running>,
    policy: Option<Policy>,
    /// The policy as it was given, before its rows were normalised.
    shown: Vec<f64>,
    /// The episodes of the present batch so far, and how many it is to have.
    plays: Plays,
    batch: u64,
}

/// What the user's `policy` returned.
struct Asked {
    /// The probability of each pair.
    probabilities: Vec<f64>,
    /// The first action that has a probability, though its state lacks it.
    stray: Option<Stray>,
}

struct Stray {
    state: State,
    action: usize,
}

impl Hosted {
    /// Adds the likely cause to the `error` of a policy that is no distribution.
    fn explain(&self, error: Error, stray: Option<Stray>) -> Error {
        let Some(Stray { state, action }) = stray else { return error.at("its policy") };
        let layout = self.setting.layout();
        Error::invalid(format!(
            "its policy: {error}. It gives a probability to action {action} in row {} (the state `{}`), which has only {} of the actions; \
             give 0 wherever `setting.action_mask` is False",
            state.index(),
            layout.state_name(state),
            layout.action_count(state)
        ))
    }

    fn call<T>(&self, call: impl FnOnce(Python<'_>, &Running) -> PyResult<T>) -> Result<T> {
        let running =
            self.running.as_ref().ok_or_else(|| Error::invalid("no episode has begun"))?;
        self.caught.call(|py| call(py, running))
    }

    /// An array that is already right needs no work in Python.
    fn ask_policy(&self, py: Python<'_>, running: &Running) -> PyResult<Asked> {
        let (layout, mut given) = (self.setting.layout(), running.policy.bind(py).call0()?);
        let (shape, mut flat) =
            ([layout.state_count(), layout.max_actions()], Vec::with_capacity(layout.pair_count()));
        if !given.cast_exact::<PyArray2<f64>>().is_ok_and(|array| {
            array.shape() == shape && array.is_c_contiguous() && array.is_aligned()
        }) {
            given = running.as_policy.bind(py).call1((given,))?;
        }
        let array: PyReadonlyArray2<f64> = given.cast::<PyArray2<f64>>()?.try_readonly()?;
        let mut stray = None;
        for (state, row) in layout.states().zip(array.as_slice()?.chunks(shape[1])) {
            if layout.is_ended(state) {
                flat.push(1.0);
                continue;
            }
            let count = layout.action_count(state);
            flat.extend_from_slice(&row[..count]);
            let lacked = (count..row.len()).find(|&action| row[action] > 0.0);
            stray = stray.or(lacked.map(|action| Stray { state, action }));
        }
        Ok(Asked { probabilities: flat, stray })
    }
}

impl Learner for Hosted {
    fn begin(&mut self, _: u64, random: &mut Random) -> Result<u64> {
        if self.running.is_none() {
            let arguments =
                (Setting(self.setting.clone()), random.bits(), to_scalars(&self.options));
            self.running =
                Some(self.caught.call(|py| self.kind.start.call1(py, arguments)?.extract(py))?);
        }
        if self.kind.shows_policy && self.plays.episodes == 0 {
            let Asked { probabilities: shown, stray } =
                self.call(|py, running| self.ask_policy(py, running))?;
            // Keeping a policy that hasn't changed lets the runner keep its value too.
            if shown != self.shown {
                let policy = Policy::new(self.setting.layout(), shown.clone());
                (self.policy, self.shown) =
                    (Some(policy.map_err(|error| self.explain(error, stray))?), shown);
            }
            if self.kind.is_batched {
                self.batch = self.call(|py, running| running.batch.call0(py)?.extract(py))?;
            }
        }
        Ok(0)
    }

    fn choose(&mut self, _: &Episode, state: State, random: &mut Random) -> Result<Choice> {
        if let Some(policy) = &self.policy {
            return Ok(policy.choose(state, random));
        }
        let action = match self.setting.layout().is_ended(state) {
            true => 0,
            false => {
                self.call(|py, running| running.choose.call1(py, (state.index(),))?.extract(py))?
            }
        };
        // Nothing reads the probability: the learner is not shown it, and keeps its own.
        Ok(Choice::new(Action::new(action), 1.0))
    }

    fn learn(&mut self, episode: &Episode) -> Result<()> {
        if self.kind.is_batched {
            self.plays.push(episode);
            if self.plays.episodes < self.batch
                && self.setting.episodes() != Some(episode.number() + 1)
            {
                return Ok(());
            }
            let played = self.caught.call(|py| self.plays.take(py).map(Bound::unbind))?;
            return self.call(|py, running| running.learn_batch.call1(py, (played,)).map(drop));
        }
        self.call(|py, running| {
            // `Step(...)` would run Python code for each step.
            let (new, steps) = (
                py.get_type::<pyo3::types::PyTuple>().getattr(intern!(py, "__new__"))?,
                PyList::empty(py),
            );
            for step in
                episode.steps().iter().filter(|step| !self.setting.layout().is_ended(step.state()))
            {
                steps.append(new.call1((
                    &running.step,
                    (step.state().index(), step.action().index(), step.outcome()),
                ))?)?;
            }
            running.learn.call1(py, (steps,)).map(drop)
        })
    }

    fn behaviour(&self) -> Behaviour<'_> {
        self.policy.as_ref().map_or(Behaviour::Hidden, Behaviour::Markov)
    }
}
