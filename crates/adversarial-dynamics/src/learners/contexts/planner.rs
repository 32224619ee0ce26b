//! The planner: optimistic value iteration, on counts that lean on the Markov ones.

use mdp_core::{Setting, State};

use super::cells::Cell;
use super::level::Level;

/// The factor on Bernstein's bonus, as in `ucbvi`.
const BONUS_SCALE: f64 = 0.3;
/// The visits that a longer context borrows from its bare state.
const BORROWED_VISITS: f64 = 4.0;

/// Each context's value and best action, at one level.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) values: Vec<f64>,
    pub(super) actions: Vec<u32>,
}

/// The means of the loss and its square, and of the next state's value and its square.
#[inline]
fn sums(cell: &Cell, values: &[f64]) -> [f64; 4] {
    cell.edges.iter().fold(
        [cell.sum, cell.squares, 0.0, 0.0],
        |[sum, squares, later, second], edge| {
            let value = values[edge.state as usize];
            [sum, squares, later + edge.recent * value, second + edge.recent * value * value]
        },
    )
}

/// Q, from a `trusted` cell if there is one and the `markov` cell. `values` has each next state's.
fn optimistic(
    trusted: Option<&Cell>,
    markov: &Cell,
    values: &[f64],
    confidence: f64,
    steps_left: f64,
) -> f64 {
    if markov.visits == 0 {
        return f64::NEG_INFINITY;
    }
    let counts = |cell: &Cell| [cell.visits as f64, cell.visits as f64, cell.moves, cell.moves];
    let (all, totals) = (counts(markov), sums(markov, values));
    let (mut means, mut visits): ([f64; 4], _) =
        (std::array::from_fn(|at| totals[at] / all[at].max(1.0)), all[0]);
    if let Some(trusted) = trusted {
        let (own, totals) = (counts(trusted), sums(trusted, values));
        means = std::array::from_fn(|at| {
            (totals[at] + BORROWED_VISITS * means[at]) / (own[at] + BORROWED_VISITS)
        });
        visits = visits.min(own[0] + BORROWED_VISITS);
    }
    let [loss, square, later, second] = means;
    let variance = (square - loss * loss + second - later * later).max(0.0);
    let bonus =
        (variance * confidence / visits).sqrt() + steps_left.sqrt() * confidence / (2.0 * all[0]);
    loss + later - BONUS_SCALE * bonus
}

impl Plan {
    /// Plans the last of `levels`. Each layer reads the level that it `trusts`, if that is among them. A next
    /// state that has no context is worth its `bare` value, which is this plan's own at the Markov level.
    pub(super) fn make(
        &mut self,
        setting: &Setting,
        levels: &[Level],
        trusts: &[usize],
        bare: &mut [f64],
        confidence: f64,
    ) {
        let (layout, depth) = (setting.layout(), levels.len() - 1);
        let (level, mut replaced) = (&levels[depth], Vec::new());
        self.values.resize(level.contexts.len(), 0.0);
        self.actions.resize(level.contexts.len(), 0);
        for (layer, numbers) in level.layers.iter().enumerate().rev() {
            let (steps_left, trusted) =
                ((layout.horizon() - layer) as f64, trusts[layer].min(depth));
            for number in numbers.iter().map(|&number| number as usize) {
                let (context, mut best) = (&level.contexts[number], (0, f64::INFINITY));
                let first = |at: usize| if at == depth { context.first_cell } else { level.endings[number * depth + at] } as usize;
                for (action, cell) in level.cells[context.cells()].iter().enumerate() {
                    for edge in cell.edges.iter().filter(|_| depth > 0) {
                        if let Some(&value) = self.values.get(edge.context as usize) {
                            replaced.push((
                                edge.state as usize,
                                std::mem::replace(&mut bare[edge.state as usize], value),
                            ));
                        }
                    }
                    let own =
                        (trusted > 0).then(|| &levels[trusted].cells[first(trusted) + action]);
                    let value = optimistic(
                        own,
                        &levels[0].cells[first(0) + action],
                        bare,
                        confidence,
                        steps_left,
                    );
                    replaced.drain(..).for_each(|(state, value)| bare[state] = value);
                    best = if value < best.1 { (action as u32, value) } else { best };
                }
                let is_ended = layout.ended(layer) == Some(State::new(context.state as usize));
                self.values[number] =
                    if is_ended { steps_left * setting.ended_loss() } else { best.1.max(0.0) };
                self.actions[number] = best.0;
                if depth == 0 {
                    bare[number] = self.values[number];
                }
            }
        }
    }
}
