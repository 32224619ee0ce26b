//! An environment stepped by hand, for Gymnasium.

use std::sync::Mutex;

use mdp_core::{Action, Environment};
use pyo3::prelude::*;

use crate::convert::{Result, lock};
use crate::setting::Setting;

#[pyclass(frozen, module = "advmdp._native")]
pub(crate) struct Simulator(Mutex<mdp_core::Simulator>);

impl Simulator {
    pub(crate) fn new(environment: Box<dyn Environment>, seed: u64) -> Self {
        Self(Mutex::new(mdp_core::Simulator::new(environment, seed)))
    }
}

#[pymethods]
impl Simulator {
    fn setting(&self) -> Setting {
        Setting(lock(&self.0).setting().clone())
    }

    fn reset(&self) -> Result<usize> {
        Ok(lock(&self.0).reset()?.index())
    }

    /// The outcome, the mean loss and the next state.
    fn step(&self, action: usize) -> Result<(f64, f64, usize)> {
        let draw = lock(&self.0).step(Action::new(action))?;
        Ok((draw.outcome, draw.loss, draw.next.index()))
    }
}
