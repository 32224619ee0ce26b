//! What learners and adversaries that are written in Python share.

use std::sync::{Arc, Mutex};

use mdp_core::{Episode, Error, Key, Result};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::convert::lock;

/// The first exception that Python code raised during an experiment, which our errors can't carry.
#[derive(Clone, Default)]
pub(crate) struct Caught(Arc<Mutex<Option<PyErr>>>);

impl Caught {
    pub(crate) fn call<T>(&self, call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T> {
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

/// The keys for the options of a class, each of which is text or a number.
pub(crate) fn keys(options: &[(String, bool)]) -> impl Iterator<Item = Key> {
    options.iter().map(|(name, is_text)| match is_text {
        true => Key::text(name, ""),
        false => Key::number(name, f64::MIN..=f64::MAX, ""),
    })
}

/// The steps of several episodes, end to end.
#[derive(Default)]
pub(crate) struct Plays {
    states: Vec<i64>,
    actions: Vec<i64>,
    outcomes: Vec<f64>,
    pub(crate) episodes: u64,
}

type Column<'py, T> = Bound<'py, PyArray1<T>>;

impl Plays {
    pub(crate) fn push(&mut self, episode: &Episode) {
        for step in episode.steps() {
            self.states.push(step.state().index() as i64);
            self.actions.push(step.action().index() as i64);
            self.outcomes.push(step.outcome().unwrap_or(f64::NAN));
        }
        self.episodes += 1;
    }

    pub(crate) fn into_arrays(
        self,
        py: Python<'_>,
    ) -> (Column<'_, i64>, Column<'_, i64>, Column<'_, f64>) {
        (
            self.states.into_pyarray(py),
            self.actions.into_pyarray(py),
            self.outcomes.into_pyarray(py),
        )
    }
}
