//! History-dependent policies that store only the histories that were visited.

use std::ops::Range;

use crate::error::{Result, ensure};
use crate::limits;
use crate::math::numerics::{check_distribution, normalise};
use crate::model::layout::{Action, Layout, State};
use crate::policy::markov::Stamp;
use crate::store::v1::HistoryPolicyV1;

const NONE: u32 = u32::MAX;
/// A small tree gets a nearly empty index, since each collision is a branch that is mispredicted.
const LEAST_INDEX: usize = 1024;

/// A stored history.
#[derive(Clone, Copy, Debug)]
struct Node {
    /// The history one step shorter, or `NONE`.
    parent: u32,
    /// The slot of the action that was played there, or `NONE`.
    via: u32,
    /// The state that the history ends in.
    state: State,
    /// The slot of its first action, and the slot after its last.
    first: u32,
    end: u32,
}

/// A policy whose choice may depend on the whole episode so far.
///
/// A history is the pairs played so far and the present state. One that was never
/// [`set`](Self::set) is uniform and takes no memory.
#[derive(Debug)]
pub struct HistoryPolicy {
    layout: Layout,
    tree: Tree,
    /// An open-addressed table of the nodes, by their `via` and `state`.
    index: Vec<u32>,
    /// How many of the latest edits it remembers, for a scorer to catch up from: a power of 2 that
    /// covers many episodes at any horizon.
    remembered: usize,
    stamp: Stamp,
}

/// The stored histories. Parents come before their children.
#[derive(Clone, Debug, Default)]
struct Tree {
    nodes: Vec<Node>,
    /// One slot for each action of each node.
    probabilities: Vec<f64>,
    /// The nodes of the latest edits, as a ring.
    edited: Vec<u32>,
    edits: u64,
}

impl Clone for HistoryPolicy {
    fn clone(&self) -> Self {
        Self {
            layout: self.layout.clone(),
            tree: self.tree.clone(),
            index: self.index.clone(),
            remembered: self.remembered,
            stamp: Stamp::fresh(),
        }
    }
}

/// Lengthens `values` while keeping at most an eighth of its memory spare.
#[inline]
pub fn grow<T: Clone>(values: &mut Vec<T>, more: usize, value: T) {
    if values.capacity() - values.len() < more {
        values.reserve_exact(more.max(values.len() / 8));
    }
    values.resize(values.len() + more, value);
}

impl HistoryPolicy {
    /// The policy that is uniform after every history.
    pub fn uniform(layout: &Layout) -> Self {
        Self {
            layout: layout.clone(),
            tree: Tree::default(),
            index: vec![NONE; LEAST_INDEX],
            remembered: (128 * layout.horizon()).max(4096).next_power_of_two(),
            stamp: Stamp::fresh(),
        }
    }

    /// The layers that it acts in.
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The number of histories that it stores.
    #[inline]
    pub fn stored(&self) -> usize {
        self.tree.nodes.len()
    }

    /// The distribution over the actions of `state`, after `history`.
    pub fn at(&self, history: &[(State, Action)], state: State) -> Result<Vec<f64>> {
        self.check(history, state)?;
        let actions = self.layout.action_count(state);
        Ok(match self.find(history.iter().copied(), state) {
            Some(node) => self.probabilities(node).to_vec(),
            None => vec![1.0 / actions as f64; actions],
        })
    }

    /// Replaces the distribution over the actions of `state`, after `history`.
    pub fn set(
        &mut self,
        history: &[(State, Action)],
        state: State,
        probabilities: &[f64],
    ) -> Result<()> {
        self.check(history, state)?;
        let (given, actions) = (probabilities.len(), self.layout.action_count(state));
        ensure!(
            given == actions,
            "{}: {given} probabilities for {actions} actions",
            self.layout.describe(state)
        );
        check_distribution(probabilities)?;
        let via = history.iter().try_fold(None, |via, &(state, action)| {
            self.insert(via, state).map(|node| Some((node, action)))
        })?;
        let node = self.insert(via, state)?;
        let row = self.edit(node);
        row.copy_from_slice(probabilities);
        normalise(row)
    }

    fn check(&self, history: &[(State, Action)], state: State) -> Result<()> {
        for (layer, &(state, action)) in history.iter().chain([&(state, Action(0))]).enumerate() {
            let fits = self.layout.layer_range(layer).contains(&state.index())
                && self.layout.pair(state, action).is_some();
            ensure!(
                fits,
                "step {layer} of the history has state {} and action {}, which that layer doesn't have",
                state.0,
                action.0
            );
        }
        Ok(())
    }
}

/// The nodes themselves, for the learners that walk it. A node is an index below `stored`, and `via`
/// is a node with the action played there, or `None` at the start of an episode.
impl HistoryPolicy {
    #[inline]
    fn slot(&self, via: Option<(usize, Action)>) -> u32 {
        via.map_or(NONE, |(node, action)| self.tree.nodes[node].first + action.0)
    }

    /// The place in the index that holds this key, or the empty one that would.
    #[inline(always)]
    fn probe(&self, via: u32, state: State) -> usize {
        let key = (u64::from(via) << 32 | u64::from(state.0)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut place = (key >> (64 - self.index.len().trailing_zeros())) as usize;
        while self
            .tree
            .nodes
            .get(self.index[place] as usize)
            .is_some_and(|node| node.via != via || node.state != state)
        {
            place = (place + 1) & (self.index.len() - 1);
        }
        place
    }

    fn reindex(&mut self) {
        // The old table goes first, so that the two are never held at once.
        self.index = Vec::new();
        self.index = vec![NONE; (2 * self.stored() + 16).next_power_of_two()];
        for (number, node) in self.tree.nodes.iter().enumerate() {
            let place = self.probe(node.via, node.state);
            self.index[place] = number as u32;
        }
    }

    /// The stored history that `state` makes after `via`.
    #[inline]
    pub fn child(&self, via: Option<(usize, Action)>, state: State) -> Option<usize> {
        let node = self.index[self.probe(self.slot(via), state)];
        (node != NONE).then_some(node as usize)
    }

    /// Whether `node` is that history. It needn't be a node at all.
    #[inline]
    pub fn is_child(&self, node: usize, via: Option<(usize, Action)>, state: State) -> bool {
        self.tree
            .nodes
            .get(node)
            .is_some_and(|node| node.via == self.slot(via) && node.state == state)
    }

    /// The stored history that `state` makes after the pairs of `history`.
    pub fn find(
        &self,
        mut history: impl Iterator<Item = (State, Action)>,
        state: State,
    ) -> Option<usize> {
        let via = history
            .try_fold(None, |via, (state, action)| Some(Some((self.child(via, state)?, action))))?;
        self.child(via, state)
    }

    /// The history that `state` makes after `via`, stored as uniform if it is new.
    #[inline]
    pub fn insert(&mut self, via: Option<(usize, Action)>, state: State) -> Result<usize> {
        let slot = self.slot(via);
        let place = self.probe(slot, state);
        if self.index[place] != NONE {
            return Ok(self.index[place] as usize);
        }
        let (first, actions, number) =
            (self.slot_count(), self.layout.action_count(state), self.stored());
        limits::check(
            "actions over all stored histories",
            (first + actions) as f64,
            limits::HISTORY_ACTIONS,
        )?;
        let parent = via.map_or(NONE, |via| via.0 as u32);
        let end = (first + actions) as u32;
        grow(&mut self.tree.nodes, 1, Node { parent, via: slot, state, first: first as u32, end });
        grow(&mut self.tree.probabilities, actions, 1.0 / actions as f64);
        self.index[place] = number as u32;
        if 2 * self.stored() > self.index.len() {
            self.reindex();
        }
        Ok(number)
    }

    /// The number of slots: the actions of all stored histories.
    #[inline]
    pub fn slot_count(&self) -> usize {
        self.tree.probabilities.len()
    }

    /// The slots of a node's actions.
    #[inline]
    pub fn slots(&self, node: usize) -> Range<usize> {
        let Node { first, end, .. } = self.tree.nodes[node];
        first as usize..end as usize
    }

    /// The state that a node's history ends in.
    #[inline]
    pub fn state(&self, node: usize) -> State {
        self.tree.nodes[node].state
    }

    /// The node one step earlier, and the slot of the action played there.
    #[inline]
    pub fn parent(&self, node: usize) -> Option<(usize, usize)> {
        let node = self.tree.nodes[node];
        (node.parent != NONE).then_some((node.parent as usize, node.via as usize))
    }

    /// A node's distribution.
    #[inline]
    pub fn probabilities(&self, node: usize) -> &[f64] {
        &self.tree.probabilities[self.slots(node)]
    }

    /// A node's distribution, to change. Editing a path from its leaf up is the cheapest to score.
    #[inline]
    pub fn edit(&mut self, node: usize) -> &mut [f64] {
        match self.tree.edited.get_mut(self.tree.edits as usize & (self.remembered - 1)) {
            Some(entry) => *entry = node as u32,
            None => self.tree.edited.push(node as u32),
        }
        self.tree.edits += 1;
        let slots = self.slots(node);
        &mut self.tree.probabilities[slots]
    }

    /// What a checkpoint keeps.
    pub fn store(&self) -> HistoryPolicyV1 {
        let Tree { nodes, probabilities, edited, edits } = &self.tree;
        HistoryPolicyV1 {
            nodes: nodes
                .iter()
                .map(|node| [node.parent, node.via, node.state.0, node.first])
                .collect(),
            probabilities: probabilities.clone(),
            edited: edited.clone(),
            edits: *edits,
        }
    }

    /// The policy that a checkpoint kept, checked by building it again.
    pub fn from_stored(layout: &Layout, tree: HistoryPolicyV1) -> Result<Self> {
        let mut policy = Self::uniform(layout);
        for (number, &[parent, slot, state, _]) in tree.nodes.iter().enumerate() {
            let (slot, state) = (slot as usize, State(state));
            let parent = (parent != NONE).then_some(parent as usize);
            ensure!(
                parent.is_none_or(|parent| parent < number && policy.slots(parent).contains(&slot)),
                "history {number} has no parent"
            );
            let layer = parent.map_or(0, |parent| layout.layer_of(policy.state(parent)) + 1);
            ensure!(
                layout.layer_range(layer).contains(&state.index()),
                "history {number} is in the wrong layer"
            );
            let via = parent.map(|parent| (parent, Action::new(slot - policy.slots(parent).start)));
            ensure!(policy.insert(via, state)? == number, "history {number} is stored twice");
            check_distribution(tree.probabilities.get(policy.slots(number)).unwrap_or(&[]))?;
        }
        let remembered = tree.edited.len() as u64 == tree.edits.min(policy.remembered as u64)
            && tree.edits < 1 << 63;
        let sized = tree.probabilities.len() == policy.slot_count()
            && tree.edited.iter().all(|&node| (node as usize) < policy.stored());
        ensure!(remembered && sized, "the stored histories don't add up");
        let HistoryPolicyV1 { probabilities, edited, edits, .. } = tree;
        policy.tree = Tree { nodes: policy.tree.nodes, probabilities, edited, edits };
        Ok(policy)
    }

    /// The number of edits so far.
    #[inline]
    pub(crate) fn edits(&self) -> u64 {
        self.tree.edits
    }

    /// Whether every edit from number `edit` on is still remembered.
    #[inline]
    pub(crate) fn remembers(&self, edit: u64) -> bool {
        self.tree.edits.checked_sub(edit).is_some_and(|behind| behind <= self.remembered as u64)
    }

    /// The node of a remembered edit.
    #[inline]
    pub(crate) fn edited(&self, edit: u64) -> usize {
        self.tree.edited[edit as usize & (self.remembered - 1)] as usize
    }

    #[inline]
    pub(crate) fn stamp(&self) -> Stamp {
        self.stamp
    }
}
