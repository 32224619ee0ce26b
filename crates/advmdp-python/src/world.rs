//! Worlds as dense arrays, in which every step has the same states and actions.

use mdp_core::{Action, Feedback, Layout, Mdp, Objective, Result, World, limits};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use preference::{PreferenceMatrix, duel_world, scored_world};
use pyo3::prelude::*;

use crate::convert::choice;

/// The attributes of an `advmdp._world.Flat`, whose shapes and values have been checked.
#[derive(FromPyObject)]
pub(crate) struct Flat<'py> {
    shape: [usize; 3],
    start: Vec<f64>,
    /// Over (steps − 1, states, actions, states). There are none if they are the last world's.
    transitions: Option<PyReadonlyArray1<'py, f64>>,
    /// The losses, or each left arm's chance, over (steps, states, actions). Leading axes
    /// may be left out.
    values: PyReadonlyArray1<'py, f64>,
    duels: bool,
    is_bernoulli: bool,
    objective: String,
}

impl Flat<'_> {
    pub(crate) fn world(&self, last: Option<&Mdp>) -> Result<World> {
        let [horizon, width, actions] = self.shape;
        let mdp = match (&self.transitions, last) {
            (None, Some(last)) => last.clone(),
            (transitions, _) => {
                let layout = match last {
                    Some(last) => last.layout().clone(),
                    None => Layout::new(&vec![vec![actions; width]; horizon], &self.start)?,
                };
                let transitions =
                    transitions.as_ref().map_or(Vec::new(), |array| array.as_array().to_vec());
                Mdp::new(&layout, |state, action| {
                    let row = transitions
                        .iter()
                        .copied()
                        .skip((state.index() * actions + action.index()) * width);
                    row.take(width).enumerate().filter(|entry| entry.1 != 0.0).collect()
                })?
            }
        };
        let objective = choice("objective", &self.objective)?;
        let outcomes = match (self.duels, self.is_bernoulli) {
            (true, _) => Outcomes::Duels(objective),
            (false, true) => Outcomes::Bernoulli,
            (false, false) => Outcomes::Exact,
        };
        outcomes.world(&mdp, self.values.as_array().to_vec())
    }
}

/// The world that differs from `last` only in its `values`, which are as a [`Flat`]'s, but unchecked.
pub(crate) fn revalued(last: &World, values: Vec<f64>) -> Result<World> {
    let outcomes = match (last.feedback(), last.chances()) {
        (Feedback::Duels, _) => Outcomes::Duels(last.objective()),
        (_, Some(_)) => Outcomes::Bernoulli,
        (_, None) => Outcomes::Exact,
    };
    outcomes.world(last.mdp(), values)
}

/// What a world shows the learner, which says what its values are.
#[derive(Clone, Copy)]
enum Outcomes {
    Duels(Objective),
    Bernoulli,
    Exact,
}

impl Outcomes {
    fn world(self, mdp: &Mdp, mut values: Vec<f64>) -> Result<World> {
        let layout = mdp.layout();
        if values.len() < layout.pair_count() {
            values = values.repeat(layout.pair_count() / values.len());
        }
        match self {
            Self::Duels(objective) => {
                let world = duel_world(mdp, None, |state| {
                    let chances = &values[layout.pairs(state)];
                    PreferenceMatrix::new(chances.len().isqrt(), chances)
                })?;
                scored_world(&world, objective)
            }
            Self::Bernoulli => World::bernoulli(mdp, values),
            Self::Exact => World::new(mdp, values),
        }
    }
}

type Array<'py> = Bound<'py, PyArray1<f64>>;

/// It goes to Python as a dict. A narrower step is padded with states that can't be reached, and a
/// state with fewer actions repeats its own.
#[derive(IntoPyObject)]
pub(crate) struct Dense<'py> {
    chance: f64,
    shape: [usize; 3],
    start: Vec<f64>,
    transitions: Array<'py>,
    losses: Array<'py>,
    chances: Option<Array<'py>>,
    duels: bool,
    objective: &'static str,
}

pub(crate) fn dense<'py>(py: Python<'py>, chance: f64, world: &World) -> Result<Dense<'py>> {
    let (mdp, layout) = (world.mdp(), world.mdp().layout());
    let (horizon, actions) = (layout.horizon(), layout.max_actions());
    let width = (0..horizon).map(|step| layout.layer_range(step).len()).max().unwrap_or(1);
    limits::check(
        "entries in dense transitions",
        (horizon * width) as f64 * (actions * width) as f64,
        limits::TRANSITIONS,
    )?;
    let (mut transitions, mut pairs) = (Vec::new(), Vec::new());
    for step in 0..horizon {
        for state in layout.layer(step).cycle().take(width) {
            for action in (0..layout.action_count(state)).cycle().take(actions) {
                pairs.push(layout.pairs(state).start + action);
                if step + 1 < horizon {
                    let (row, first) = (transitions.len(), layout.layer_range(step + 1).start);
                    transitions.resize(row + width, 0.0);
                    mdp.successors(state, Action::new(action)).for_each(|(next, chance)| {
                        transitions[row + next.index() - first] = chance
                    });
                }
            }
        }
    }
    let spread =
        |values: &[f64]| Vec::from_iter(pairs.iter().map(|&pair| values[pair])).into_pyarray(py);
    Ok(Dense {
        chance,
        shape: [horizon, width, actions],
        start: layout.start().iter().copied().chain(std::iter::repeat(0.0)).take(width).collect(),
        transitions: transitions.into_pyarray(py),
        losses: spread(world.losses()),
        chances: world.chances().map(spread),
        duels: world.feedback() == Feedback::Duels,
        objective: world.objective().word(),
    })
}
