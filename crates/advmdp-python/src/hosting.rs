//! What learners and adversaries that are written in Python share.

use std::sync::{Arc, Mutex};

use mdp_core::{Episode, Error, Key, Result};
use numpy::ndarray::ArrayView2;
use numpy::{Element, PyArray2, ToPyArray};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyTuple, PyType};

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

impl Plays {
    pub(crate) fn push(&mut self, episode: &Episode) {
        for step in episode.steps() {
            self.states.push(step.state().index() as i64);
            self.actions.push(step.action().index() as i64);
            self.outcomes.push(step.outcome().unwrap_or(f64::NAN));
        }
        self.episodes += 1;
    }

    /// Counts the states from 0 in each step, where every step has `width` of them.
    pub(crate) fn count_within_steps(&mut self, width: usize) {
        self.states.iter_mut().for_each(|state| *state %= width as i64);
    }

    /// Moves its episodes into an `advmdp.Episodes`.
    pub(crate) fn take<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        static EPISODES: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let rows = std::mem::take(&mut self.episodes) as usize;
        let fields = (
            take_rows(py, &mut self.states, rows)?,
            take_rows(py, &mut self.actions, rows)?,
            take_rows(py, &mut self.outcomes, rows)?,
        );
        // `Episodes(...)` would run Python code.
        let class = EPISODES.import(py, "advmdp._world", "Episodes")?;
        py.get_type::<PyTuple>().call_method1(intern!(py, "__new__"), (class, fields))
    }
}

/// Moves `values` into an array of so many `rows`, and keeps their memory.
fn take_rows<'py, T: Element>(
    py: Python<'py>,
    values: &mut Vec<T>,
    rows: usize,
) -> PyResult<Bound<'py, PyArray2<T>>> {
    let view = ArrayView2::from_shape((rows, values.len() / rows.max(1)), values);
    let array = view.map_err(|cause| PyValueError::new_err(cause.to_string()))?.to_pyarray(py);
    values.clear();
    Ok(array)
}
