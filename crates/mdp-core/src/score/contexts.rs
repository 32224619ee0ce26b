//! The exact value of a policy over contexts.

use crate::math::numerics::mean;
use crate::model::layout::{Action, State};
use crate::policy::contexts::ContextPolicy;
use crate::world::law::{Law, Process, Source};
use crate::world::truth::World;

/// The most worlds times slots. Past it, regret is sampled.
const MOST_WORK: usize = 1 << 24;
/// The most histories that are visited to value a rule under a process.
const MOST_HISTORIES: f64 = 8192.0;

/// One of a policy's two rules.
#[derive(Clone, Copy)]
struct Rule<'a> {
    policy: &'a ContextPolicy,
    is_soft: bool,
}

impl Rule<'_> {
    fn quitting(self) -> f64 {
        if self.is_soft { 0.0 } else { self.policy.tables().quitting }
    }

    /// Each action that it may play in `node` without turning uniform, with the chance that it does.
    fn actions(self, node: usize) -> impl Iterator<Item = (Action, f64)> {
        let soft =
            if self.is_soft { &self.policy.tables().soft[self.policy.slots(node)] } else { &[] };
        let firm = (!self.is_soft).then(|| (self.policy.firm(node), 1.0 - self.quitting()));
        (0..).map(Action::new).zip(soft.iter().copied()).chain(firm).filter(|action| action.1 > 0.0)
    }
}

/// The buffers of a forward pass over the contexts that can be reached.
#[derive(Debug, Default)]
pub(crate) struct ContextPass {
    /// The chance of each node, which is 0 between passes.
    masses: Vec<f64>,
    reached: Vec<usize>,
}

impl ContextPass {
    /// The expected loss of an episode, unless that is too costly or the law can't tell.
    pub(crate) fn value(&mut self, law: &Law, policy: &ContextPolicy) -> Option<f64> {
        let share = policy.tables().soft_share;
        let rules = [(1.0 - share, false), (share, true)].into_iter().filter(|rule| rule.0 > 0.0);
        rules
            .map(|(chance, is_soft)| Some(chance * self.of_rule(law, Rule { policy, is_soft })?))
            .sum()
    }

    fn of_rule(&mut self, law: &Law, rule: Rule<'_>) -> Option<f64> {
        match law.source() {
            Source::Process(process) => in_process(process.as_ref(), rule),
            Source::Worlds(chances, worlds) => {
                let is_affordable = worlds.len() * rule.policy.tables().firsts.len() <= MOST_WORK;
                let values = chances
                    .iter()
                    .zip(worlds)
                    .map(|(chance, world)| chance * self.in_world(world, rule));
                is_affordable.then(|| values.sum())
            }
        }
    }

    fn enter(&mut self, node: usize, mass: f64) {
        if mass > 0.0 && self.masses[node] == 0.0 {
            self.reached.push(node);
        }
        self.masses[node] += mass;
    }

    fn in_world(&mut self, world: &World, rule: Rule<'_>) -> f64 {
        let (policy, layout) = (rule.policy, world.mdp().layout());
        self.masses.resize(policy.tables().nodes.len(), 0.0);
        self.reached.clear();
        for (state, &mass) in layout.layer(0).zip(layout.start()) {
            self.enter(policy.child(None, state), mass);
        }
        // The nodes are reached layer by layer, so each has all its mass by its turn.
        let (mut loss, mut turn) = (0.0, 0);
        while let Some(&node) = self.reached.get(turn) {
            let (state, mass) = (policy.state(node), std::mem::take(&mut self.masses[node]));
            loss += mass * rule.quitting() * mean(&world.uniform_values()[layout.pairs(state)]);
            for (action, chance) in rule.actions(node) {
                loss += mass * chance * world.loss(state, action);
                for (next, probability) in world.mdp().successors(state, action) {
                    self.enter(
                        policy.child(Some((node, action)), next),
                        mass * chance * probability,
                    );
                }
            }
            turn += 1;
        }
        loss
    }
}

/// Uniform play's value, plus what the rule gains over it after each history.
fn in_process(process: &dyn Process, rule: Rule<'_>) -> Option<f64> {
    let layout = rule.policy.layout();
    let branches = if rule.is_soft { layout.max_actions() as f64 } else { 1.0 };
    let widths = (0..layout.horizon()).rev().map(|layer| layout.layer(layer).len() as f64);
    let histories = widths.fold(0.0, |later, width| width * (1.0 + branches * later));
    (histories <= MOST_HISTORIES && layout.horizon() <= 256).then_some(())?;
    let start = |state| gain(process, rule, &mut Vec::new(), rule.policy.child(None, state));
    layout.layer(0).map(|state| start(state).map(|[uniform, gain]| uniform + gain)).sum()
}

/// What uniform play loses from `node` after `history`, and what the rule adds to that. Both are weighted
/// by the chance of the history's states.
fn gain(
    process: &dyn Process,
    rule: Rule<'_>,
    history: &mut Vec<(State, Action)>,
    node: usize,
) -> Option<[f64; 2]> {
    let (layout, state) = (rule.policy.layout(), rule.policy.state(node));
    let mut values = vec![0.0; layout.action_count(state)];
    process.uniform_values(history, state, &mut values).then_some(())?;
    let (uniform, mut total) = (mean(&values), 0.0);
    for (action, chance) in rule.actions(node) {
        history.push((state, action));
        let mut own = values[action.index()] - uniform;
        for next in layout.layer_range(history.len()).map(State::new) {
            own += gain(process, rule, history, rule.policy.child(Some((node, action)), next))?[1];
        }
        history.pop();
        total += chance * own;
    }
    Some([uniform, total])
}
