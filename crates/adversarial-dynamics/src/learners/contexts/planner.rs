//! The planner: optimistic value iteration, on counts that lean on the Markov ones.

use mdp_core::{Action, Setting, State};

use super::cells::Cell;
use super::level::Level;
use crate::learners::optimism::{Best, Evidence, Optimism, PRACTICAL_SCALE};
use crate::learners::seen::Seen;

/// The visits that a longer context borrows from its bare state.
const BORROWED_VISITS: f64 = 4.0;

/// What a plan is made from, besides the levels.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    pub(super) setting: &'a Setting,
    /// The level that each layer trusts.
    pub(super) trusts: &'a [usize],
    pub(super) confidence: f64,
    /// Whether the plan is the one to be played, and so follows up surprises.
    pub(super) follows_up: bool,
}

/// A next state's bare value, while the value of its context stands in for it.
struct Replaced {
    state: usize,
    value: f64,
}

/// Each context's value and action, at one level.
pub(super) struct Plan {
    values: Vec<f64>,
    pub(super) actions: Vec<Action>,
    /// The Markov counts added up over the steps, where one table holds at all of them.
    pooled: Option<Seen>,
    /// How far each cell's Q is above its context's best, and the cost of a detour to each context.
    gaps: Vec<f64>,
    detours: Vec<f64>,
    /// The least of those two's sum, for each trusted cell of one layer.
    least_gaps: Vec<f64>,
    action_values: Vec<f64>,
    replaced: Vec<Replaced>,
}

impl Plan {
    pub(super) fn new(setting: &Setting) -> Self {
        Self {
            values: Vec::new(),
            actions: Vec::new(),
            pooled: setting.has_one_table().then(|| Seen::new(setting)),
            gaps: Vec::new(),
            detours: Vec::new(),
            least_gaps: Vec::new(),
            action_values: Vec::new(),
            replaced: Vec::new(),
        }
    }

    /// Adds up the `markov` level's counts, if the steps share them.
    pub(super) fn pool(&mut self, markov: &Level) {
        let Some(pooled) = &mut self.pooled else { return };
        pooled.clear();
        for (pair, cell) in markov.cells.iter().enumerate() {
            pooled.losses_mut(pair).merge(cell.losses(), 1.0);
            for edge in cell.edges.iter().filter(|edge| edge.recent > 0.0) {
                pooled.moves.add(pair, State::new(edge.state as usize), edge.recent);
            }
        }
    }

    /// Plans the last of `levels`. Each layer reads the level that it trusts, if that is among them. A next
    /// state that has no context is worth its `bare` value, which is this plan's own at the Markov level.
    pub(super) fn make(&mut self, inputs: Inputs<'_>, levels: &mut [Level], bare: &mut [f64]) {
        let Inputs { setting, trusts, confidence, follows_up } = inputs;
        let horizon = setting.layout().horizon();
        let depth = levels.len() - 1;
        self.values.resize(levels[depth].contexts.len(), 0.0);
        self.actions.resize(levels[depth].contexts.len(), Action::new(0));
        self.gaps.resize(levels[depth].cells.len(), 0.0);
        for layer in (0..horizon).rev() {
            let steps_left = (horizon - layer) as f64;
            let optimism = Optimism { scale: PRACTICAL_SCALE, confidence, steps_left };
            let trusted = trusts[layer].min(depth);
            for place in 0..levels[depth].layers[layer].len() {
                let number = levels[depth].layers[layer][place] as usize;
                let context = levels[depth].contexts[number];
                let first_pair = levels[depth].ending(number, 0, depth);
                let first_trusted = levels[depth].ending(number, trusted, depth);
                self.action_values.clear();
                for (action, cell) in levels[depth].cells[context.cells()].iter().enumerate() {
                    if depth > 0 {
                        self.replace_values(cell, bare);
                    }
                    let markov = self.markov_evidence(&levels[0], layer, first_pair + action, bare);
                    let own = &levels[trusted].cells[first_trusted + action];
                    let value = if trusted == 0 {
                        optimism.bernstein(markov)
                    } else {
                        optimism.leaning(own.evidence(bare), markov, BORROWED_VISITS)
                    };
                    let hope = if follows_up { own.follow_up.hope() } else { 0.0 };
                    self.action_values.push(value - hope);
                    while let Some(Replaced { state, value }) = self.replaced.pop() {
                        bare[state] = value;
                    }
                }
                let state = State::new(context.state as usize);
                let best = Best::of(setting, layer, state, &self.action_values);
                self.values[number] = best.value;
                self.actions[number] = best.action;
                let least = self.action_values[best.action.index()];
                for (gap, value) in self.gaps[context.cells()].iter_mut().zip(&self.action_values) {
                    *gap = value - least;
                }
                if depth == 0 {
                    bare[number] = best.value;
                }
            }
        }
        if follows_up {
            self.renew_gaps(levels, trusts);
        }
    }

    /// Gives each state that has followed `cell` the value of the context that it leads to.
    #[inline]
    fn replace_values(&mut self, cell: &Cell, bare: &mut [f64]) {
        for edge in &cell.edges {
            if let Some(&value) = self.values.get(edge.context as usize) {
                let state = edge.state as usize;
                let value = std::mem::replace(&mut bare[state], value);
                self.replaced.push(Replaced { state, value });
            }
        }
    }

    #[inline]
    fn markov_evidence(
        &self,
        markov: &Level,
        layer: usize,
        pair: usize,
        values: &[f64],
    ) -> Evidence {
        match &self.pooled {
            Some(pooled) => pooled.evidence(layer, pair, values),
            None => markov.cells[pair].evidence(values),
        }
    }

    /// Tells each trusted cell how far its Q would have to fall for the last of `levels` to play it: by its
    /// gap to the best action, plus the cost of the cheapest detour to its context for each arrival there.
    /// Where several contexts end in one trusted cell, the least of their gaps counts.
    fn renew_gaps(&mut self, levels: &mut [Level], trusts: &[usize]) {
        let depth = levels.len() - 1;
        self.detours.clear();
        self.detours.resize(levels[depth].contexts.len(), f64::INFINITY);
        for (layer, &trusted) in trusts.iter().enumerate() {
            let cell_count = self.least_gaps.len().max(levels[trusted].cells.len());
            self.least_gaps.resize(cell_count, f64::INFINITY);
            for place in 0..levels[depth].layers[layer].len() {
                let number = levels[depth].layers[layer][place] as usize;
                let detour = if layer == 0 { 0.0 } else { self.detours[number] };
                let first_trusted = levels[depth].ending(number, trusted, depth);
                for (action, cell) in levels[depth].contexts[number].cells().enumerate() {
                    let gap = detour + self.gaps[cell];
                    let least = &mut self.least_gaps[first_trusted + action];
                    *least = least.min(gap);
                    let cell = &levels[depth].cells[cell];
                    for edge in cell.edges.iter().filter(|edge| edge.recent > 0.0) {
                        if let Some(next) = self.detours.get_mut(edge.context as usize) {
                            *next = next.min(gap * cell.moves / edge.recent);
                        }
                    }
                }
            }
            let level = &mut levels[trusted];
            for &number in &level.layers[layer] {
                for cell in level.contexts[number as usize].cells() {
                    let gap = std::mem::replace(&mut self.least_gaps[cell], f64::INFINITY);
                    level.cells[cell].follow_up.renew(gap);
                }
            }
        }
    }
}
