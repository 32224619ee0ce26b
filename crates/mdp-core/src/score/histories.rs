//! The exact value of a history-dependent policy, kept up to date along the paths that change.
//!
//! Every number here is weighted by the environment's chance of the history's states. Then a
//! slot's value is its loss plus the plain sum of its children's values, in a mixture of worlds as
//! in one, and a change to a node is added to one slot of its parent.

use std::collections::BTreeMap;

use crate::math::numerics::{dot, mean};
use crate::model::layout::Action;
use crate::policy::history::{HistoryPolicy, grow};
use crate::policy::markov::Stamp;
use crate::store::v1;
use crate::world::law::{Law, Path};

/// The most slots held over all laws (1 GiB at worst). Past it, regret is sampled.
const MOST_SLOTS: usize = 1 << 26;
/// Valuing a history afresh takes about as long as catching up with this many edits. So it doesn't pay to
/// keep more laws than this for each history.
const LAWS_PER_HISTORY: usize = 16;

/// The policy's values under one law.
#[derive(Clone, Debug, Default)]
struct Values {
    slots: Vec<f64>,
    nodes: Vec<f64>,
    total: f64,
    /// How many of the policy's edits they include.
    edits: u64,
}

/// The values under each law that is in use. Their rounding depends on the order of the edits, so
/// a checkpoint keeps them.
#[derive(Clone, Debug, Default)]
pub(crate) struct HistoryScores {
    current: Option<(u64, Values)>,
    others: BTreeMap<u64, Values>,
    /// The slots of `others`.
    held: usize,
    policy: Option<Stamp>,
    path: Path,
}

impl HistoryScores {
    /// The expected loss of an episode, unless that is too costly or the law can't tell.
    #[inline(always)]
    pub(crate) fn value(&mut self, law: &Law, policy: &HistoryPolicy) -> Option<f64> {
        match &mut self.current {
            Some((id, values))
                if *id == law.id()
                    && self.policy == Some(policy.stamp())
                    && values.nodes.len() == policy.stored()
                    && policy.remembers(values.edits) =>
            {
                values.catch_up(policy);
                Some(values.total)
            }
            _ => self.value_afresh(law, policy),
        }
    }

    /// The same, after a change of policy or law, or with new histories.
    #[inline(never)]
    fn value_afresh(&mut self, law: &Law, policy: &HistoryPolicy) -> Option<f64> {
        if self.policy != Some(policy.stamp()) {
            self.adopt(policy);
        }
        if !self
            .current
            .as_ref()
            .is_some_and(|(id, values)| *id == law.id() && policy.remembers(values.edits))
        {
            self.switch(law, policy)?;
        }
        let (_, values) = self.current.as_mut()?;
        if values.nodes.len() < policy.stored() {
            (self.held + policy.slot_count() <= MOST_SLOTS).then_some(())?;
            values.extend(law, policy, &mut self.path)?;
        }
        values.catch_up(policy);
        Some(values.total)
    }

    /// Forgets values that were for another policy. Those from a checkpoint are kept if they fit.
    pub(crate) fn adopt(&mut self, policy: &HistoryPolicy) {
        let fits = |values: &Values| match values.nodes.len() {
            0 => values.slots.is_empty(),
            nodes => nodes <= policy.stored() && values.slots.len() == policy.slots(nodes - 1).end,
        };
        let mut all = self.others.values().chain(self.current.iter().map(|current| &current.1));
        if self.policy.map_or_else(|| !all.all(fits), |stamp| stamp != policy.stamp()) {
            *self = Self::default();
        }
        self.held = self.others.values().map(|values| values.slots.len()).sum();
        self.policy = Some(policy.stamp());
    }

    pub(crate) fn store(&self) -> v1::HistoryScores {
        let stored = |law: u64, values: &Values| {
            let Values { slots, nodes, total, edits } = values.clone();
            (law, v1::HistoryValues { slots, nodes, total, edits })
        };
        v1::HistoryScores {
            current: self.current.as_ref().map(|(law, values)| stored(*law, values)),
            others: self.others.iter().map(|(law, values)| stored(*law, values)).collect(),
            held: self.held as u64,
        }
    }

    /// What was stored, which [`adopt`](Self::adopt) checks against the policy and counts.
    pub(crate) fn from_stored(stored: v1::HistoryScores) -> Self {
        let values = |(law, v1::HistoryValues { slots, nodes, total, edits })| {
            (law, Values { slots, nodes, total, edits })
        };
        Self {
            current: stored.current.map(values),
            others: stored.others.into_iter().map(values).collect(),
            held: stored.held as usize,
            ..Self::default()
        }
    }

    fn switch(&mut self, law: &Law, policy: &HistoryPolicy) -> Option<()> {
        if let Some((id, values)) = self.current.take() {
            self.held += values.slots.len();
            self.others.insert(id, values);
        }
        let values =
            match self.others.remove(&law.id()).filter(|values| policy.remembers(values.edits)) {
                Some(values) => {
                    self.held -= values.slots.len();
                    values
                }
                None => {
                    if self.others.len() > LAWS_PER_HISTORY * policy.stored() {
                        self.others.clear();
                    }
                    self.others.retain(|_, values| policy.remembers(values.edits));
                    self.held = self.others.values().map(|values| values.slots.len()).sum();
                    (self.held + policy.slot_count() <= MOST_SLOTS).then_some(())?;
                    Values::new(law, policy, &mut self.path)?
                }
            };
        self.current = Some((law.id(), values));
        Some(())
    }
}

/// A history with one action has that action's value, so it is kept up to date as changes pass through it.
#[inline(always)]
fn has_choice(policy: &HistoryPolicy, node: usize) -> bool {
    policy.slots(node).len() > 1
}

impl Values {
    fn new(law: &Law, policy: &HistoryPolicy, path: &mut Path) -> Option<Self> {
        let mut values = Self { edits: policy.edits(), ..Self::default() };
        for state in policy.layout().layer(0) {
            let mut actions = vec![0.0; policy.layout().action_count(state)];
            law.uniform_values(&[], state, &mut actions).then_some(())?;
            values.total += mean(&actions);
        }
        values.extend(law, policy, path)?;
        for node in (0..policy.stored()).rev().filter(|&node| has_choice(policy, node)) {
            values.settle(policy, node);
        }
        Some(values)
    }

    /// Adds the new nodes as uniform, which is what their parents have taken them to be.
    fn extend(&mut self, law: &Law, policy: &HistoryPolicy, path: &mut Path) -> Option<()> {
        let more = policy.slot_count() - self.slots.len();
        grow(&mut self.slots, more, 0.0);
        let (first, mut steps) = (self.nodes.len(), Vec::new());
        for node in first..policy.stored() {
            // New nodes come in chains, so the path is mostly there but for its last step.
            let mut at = node;
            let root = loop {
                let Some((parent, slot)) = policy.parent(at) else { break Some(at) };
                steps.push((Action::new(slot - policy.slots(parent).start), policy.state(at)));
                if at == node && node > first && parent + 1 == node {
                    break None;
                }
                at = parent;
            };
            if let Some(root) = root {
                path.begin(law, policy.state(root));
            }
            steps.drain(..).rev().for_each(|(action, state)| path.push(law, action, state));
            let slots = &mut self.slots[policy.slots(node)];
            path.uniform_values(law, slots).then_some(())?;
            grow(&mut self.nodes, 1, mean(slots));
        }
        Some(())
    }

    #[inline(always)]
    fn catch_up(&mut self, policy: &HistoryPolicy) {
        let mut stale = None;
        for edit in self.edits..policy.edits() {
            let edited = policy.edited(edit);
            if !has_choice(policy, edited) {
                continue;
            }
            // A parent that is the next edit is settled in its own turn.
            while let Some(node) = stale.filter(|&node| node != edited) {
                stale = self.settle(policy, node);
            }
            stale = self.settle(policy, edited);
        }
        while let Some(node) = stale {
            stale = self.settle(policy, node);
        }
        self.edits = policy.edits();
    }

    /// Values a node again, passes the change up to the nearest history with a choice, and returns that.
    #[inline(always)]
    fn settle(&mut self, policy: &HistoryPolicy, mut node: usize) -> Option<usize> {
        let value = match (policy.probabilities(node), &self.slots[policy.slots(node)]) {
            ([p, q], [first, second]) => p * first + q * second,
            (probabilities, slots) => dot(probabilities, slots),
        };
        let change = value - std::mem::replace(&mut self.nodes[node], value);
        while let Some((parent, slot)) = policy.parent(node) {
            self.slots[slot] += change;
            if has_choice(policy, parent) {
                return Some(parent);
            }
            self.nodes[parent] = self.slots[slot];
            node = parent;
        }
        self.total += change;
        None
    }
}
