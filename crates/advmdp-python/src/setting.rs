//! What a learner is told in advance.

use advmdp_formats::read_duel_mdp;
use mdp_core::{Action, Error, Feedback, Layout, State};
use pyo3::prelude::*;

use crate::convert::{Result, Start, borrow_names, borrow_start};
use crate::mdp::Mdp;

#[pyclass(frozen, module = "advmdp._native")]
pub(crate) struct Setting(pub(crate) mdp_core::Setting);

/// Calls `make` with the names of each later step, as the other crates take them.
fn with_later<T>(later: &[Vec<String>], make: impl FnOnce(&[&[&str]]) -> T) -> T {
    let later: Vec<Vec<&str>> = later.iter().map(|names| borrow_names(names)).collect();
    make(&later.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

#[pymethods]
impl Setting {
    #[staticmethod]
    fn duels(
        arms: Vec<String>,
        start: Start,
        later: Vec<Vec<String>>,
        ended_loss: Option<f64>,
    ) -> Result<Self> {
        let (arms, start) = (borrow_names(&arms), borrow_start(&start));
        let make =
            |later: &[&[&str]]| preference::unknown_setting(&arms, &start, later, ended_loss);
        Ok(Self(with_later(&later, make)?))
    }

    /// The setting, and the reader's notes. With no `start` it is the first row's state.
    #[staticmethod]
    fn known_duels(
        arms: Vec<String>,
        name: &str,
        bytes: &[u8],
        horizon: usize,
        start: Option<Start>,
        ended_loss: Option<f64>,
    ) -> Result<(Self, Vec<String>)> {
        let in_file = |error: Error| error.at(name);
        let file = read_duel_mdp(bytes).map_err(in_file)?;
        let table = file.table(&arms).map_err(in_file)?;
        let start = start.as_ref().map_or(vec![(table.first_state(), 1.0)], borrow_start);
        let notes = file.notes().iter().map(|note| format!("{name}: {note}")).collect();
        Ok((Self(preference::known_setting(&table, &start, horizon, ended_loss)?), notes))
    }

    /// An episode can end early if there is an `ended_loss`.
    #[staticmethod]
    fn numeric(
        actions: Vec<String>,
        start: Start,
        later: Vec<Vec<String>>,
        ended_loss: Option<f64>,
    ) -> Result<Self> {
        let (actions, start) = (borrow_names(&actions), borrow_start(&start));
        let layout = with_later(&later, |later| {
            Layout::for_actions(&start, later, &actions, ended_loss.is_some())
        })?;
        let setting = if later.is_empty() {
            // One step has no transitions to know.
            mdp_core::Setting::known_transitions(
                &mdp_core::Mdp::uniform(&layout)?,
                Feedback::Losses,
            )
        } else {
            mdp_core::Setting::unknown_transitions(&layout, Feedback::Losses)
        };
        Ok(Self(setting?.with_ended_loss(ended_loss.unwrap_or(0.0))?))
    }

    #[staticmethod]
    fn of(mdp: &Mdp, ended_loss: f64) -> Result<Self> {
        let setting = mdp_core::Setting::known_transitions(&mdp.0.mdps()[0], Feedback::Losses)?;
        Ok(Self(setting.with_ended_loss(ended_loss)?))
    }

    /// Whether both have the same states, actions, feedback and ended loss.
    fn is_like(&self, other: &Self) -> bool {
        let (mine, theirs) = (&self.0, &other.0);
        mine.layout() == theirs.layout()
            && mine.feedback() == theirs.feedback()
            && mine.ended_loss() == theirs.ended_loss()
    }

    fn horizon(&self) -> usize {
        self.0.layout().horizon()
    }

    fn episodes(&self) -> Option<u64> {
        self.0.episodes()
    }

    fn ended_loss(&self) -> f64 {
        self.0.ended_loss()
    }

    fn arms(&self) -> Vec<String> {
        self.0.arm_names()
    }

    fn start(&self) -> &[f64] {
        self.0.layout().start()
    }

    /// Each state's step, its name, its number of actions, and whether it is an ended one.
    fn states(&self) -> Vec<(usize, String, usize, bool)> {
        let layout = self.0.layout();
        let describe = |state| {
            let (step, name) = (layout.layer_of(state), layout.state_name(state));
            (step, name, layout.action_count(state), layout.is_ended(state))
        };
        layout.states().map(describe).collect()
    }

    fn action_names(&self, state: usize) -> Vec<String> {
        let (layout, state) = (self.0.layout(), State::new(state));
        let actions = (0..layout.action_count(state)).map(Action::new);
        actions.map(|action| layout.action_name(state, action)).collect()
    }

    fn successors(&self, state: usize, action: usize) -> Result<Vec<(usize, f64)>> {
        let successors =
            self.0.require_transitions()?.successors(State::new(state), Action::new(action));
        Ok(successors.map(|(next, probability)| (next.index(), probability)).collect())
    }
}
