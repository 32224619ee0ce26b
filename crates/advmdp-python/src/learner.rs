//! A learner that is written in Python.

use std::sync::{Arc, Mutex};

use mdp_core::{
    Action, Behaviour, Choice, Episode, Error, Feedback, Key, Learner, LearnerKind, Options,
    Policy, Random, Result, State,
};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::convert::{lock, to_scalars};
use crate::setting::Setting;

/// The first exception that Python code raised during an experiment, which our errors can't carry.
#[derive(Clone, Default)]
pub(crate) struct Caught(Arc<Mutex<Option<PyErr>>>);

impl Caught {
    fn call<T>(&self, call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T> {
        Python::attach(|py| {
            call(py).map_err(|exception| {
                let error = Error::invalid(exception.to_string());
                lock(&self.0).get_or_insert(exception);
                error
            })
        })
    }

    pub(crate) fn take(&self) -> Option<PyErr> {
        lock(&self.0).take()
    }
}

/// The attributes of an `advmdp._learner.Kind`.
#[derive(FromPyObject)]
pub(crate) struct Kind {
    name: String,
    /// Each option, and whether it is text.
    keys: Vec<(String, bool)>,
    duels: Option<bool>,
    needs_transitions: bool,
    shows_policy: bool,
    start: Py<PyAny>,
}

impl Kind {
    pub(crate) fn into_learner_kind(self, caught: Caught) -> LearnerKind {
        let this = Arc::new(self);
        let shared = this.clone();
        let mut kind = LearnerKind::new(&this.name, move |setting, options| {
            Ok(Hosted {
                kind: shared.clone(),
                caught: caught.clone(),
                setting: setting.clone(),
                options: options.clone(),
                object: None,
                policy: None,
            })
        });
        for (name, is_text) in &this.keys {
            kind = kind.with_key(match is_text {
                true => Key::text(name, ""),
                false => Key::number(name, f64::MIN..=f64::MAX, ""),
            });
        }
        if let Some(duels) = this.duels {
            kind = kind.with_feedback(if duels { Feedback::Duels } else { Feedback::Losses });
        }
        if this.needs_transitions { kind.with_transitions(|_| true) } else { kind }
    }
}

struct Hosted {
    kind: Arc<Kind>,
    caught: Caught,
    setting: mdp_core::Setting,
    options: Options,
    /// It is made in the first episode, when there is a stream to seed its generator from.
    object: Option<Py<PyAny>>,
    policy: Option<Policy>,
}

impl Hosted {
    fn call<T>(&self, call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>) -> Result<T> {
        let object = self.object.as_ref().ok_or_else(|| Error::invalid("no episode has begun"))?;
        self.caught.call(|py| call(object.bind(py)))
    }
}

impl Learner for Hosted {
    fn begin(&mut self, _: u64, random: &mut Random) -> Result<u64> {
        if self.object.is_none() {
            let arguments =
                (Setting(self.setting.clone()), random.bits(), to_scalars(&self.options));
            self.object = Some(self.caught.call(|py| self.kind.start.call1(py, arguments))?);
        }
        if self.kind.shows_policy {
            let shown = self.call(|object| {
                let array: PyReadonlyArray1<f64> = object.call_method0("policy")?.extract()?;
                Ok(array.as_array().to_vec())
            })?;
            // Keeping a policy that hasn't changed lets the runner keep its value too.
            if self.policy.as_ref().is_none_or(|policy| policy.probabilities() != shown) {
                let policy = Policy::new(self.setting.layout(), shown);
                self.policy = Some(policy.map_err(|error| error.at("its policy"))?);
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
                self.call(|object| object.call_method1("choose", (state.index(),))?.extract())?
            }
        };
        // Nothing reads the probability: the learner is not shown it, and keeps its own.
        Ok(Choice::new(Action::new(action), 1.0))
    }

    fn learn(&mut self, episode: &Episode) -> Result<()> {
        let steps =
            episode.steps().iter().filter(|step| !self.setting.layout().is_ended(step.state()));
        let steps: Vec<_> = steps
            .map(|step| (step.state().index(), step.action().index(), step.outcome()))
            .collect();
        self.call(|object| object.call_method1("learn", (steps,)).map(drop))
    }

    fn behaviour(&self) -> Behaviour<'_> {
        self.policy.as_ref().map_or(Behaviour::Hidden, Behaviour::Markov)
    }
}
