//! What a learner is told in advance.

use advmdp_formats::read_duel_mdp;
use mdp_core::{Action, Error, Feedback, State, Units};
use pyo3::prelude::*;

use crate::convert::{Result, Start, borrow_names, borrow_start};
use crate::mdp::{Mdp, Table};
use crate::transitions::Transitions;

#[pyclass(frozen, module = "advmdp._native")]
pub(crate) struct Setting(pub(crate) mdp_core::Setting);

/// Whether the outcomes are rewards, and the least and the greatest.
type Range = (bool, f64, f64);

fn to_units((rewards, low, high): Range) -> mdp_core::Result<Units> {
    if rewards { Units::rewards(low, high) } else { Units::losses(low, high) }
}

/// Calls `make` with the names of each later step, as the other crates take them.
fn with_later<T>(later: &[Vec<String>], make: impl FnOnce(&[&[&str]]) -> T) -> T {
    let later: Vec<Vec<&str>> = later.iter().map(|names| borrow_names(names)).collect();
    make(&later.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

impl Setting {
    /// The transitions, or an error that says how a learner gets them.
    pub(crate) fn mdp(&self) -> mdp_core::Result<&mdp_core::Mdp> {
        self.0.transitions().ok_or_else(|| {
            Error::invalid("this setting has no known transitions; a `Learner` is told them if its class has `needs_transitions = True`")
        })
    }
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
        transitions: Transitions,
        horizon: usize,
        start: Option<Start>,
        ended_loss: Option<f64>,
    ) -> Result<(Self, Vec<String>)> {
        let mut notes = Vec::new();
        let table = match transitions {
            Transitions::File(name, bytes) => {
                let in_file = |error: Error| error.at(&name);
                let file = read_duel_mdp(&bytes[..]).map_err(in_file)?;
                notes.extend(file.notes().iter().map(|note| format!("{name}: {note}")));
                file.table(&arms).map_err(in_file)?
            }
            rows @ Transitions::Rows(_) => rows.into_table()?.build(&arms)?,
        };
        let start = start.as_ref().map_or(vec![(table.first_state(), 1.0)], borrow_start);
        Ok((Self(preference::known_setting(&table, &start, horizon, ended_loss)?), notes))
    }

    #[staticmethod]
    fn numeric(
        actions: Vec<String>,
        start: Start,
        later: Vec<Vec<String>>,
        units: Range,
        can_end: bool,
    ) -> Result<Self> {
        let (actions, start) = (borrow_names(&actions), borrow_start(&start));
        let units = to_units(units)?;
        Ok(Self(with_later(&later, |later| {
            mdp_core::Setting::numeric(&actions, &start, later, units, can_end)
        })?))
    }

    /// Without `units`, they are the table's own.
    #[staticmethod]
    fn of(mdp: &Mdp, table: &Table, units: Option<Range>) -> Result<Self> {
        let setting = mdp_core::Setting::known_transitions(&mdp.0.mdps()[0], Feedback::Losses)?;
        let units = units.map_or(Ok(table.table.units(table.has_rewards)), to_units)?;
        Ok(Self(setting.with_one_table()?.with_units(units)?))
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
        let successors = self.mdp()?.successors(State::new(state), Action::new(action));
        Ok(successors.map(|(next, probability)| (next.index(), probability)).collect())
    }
}
