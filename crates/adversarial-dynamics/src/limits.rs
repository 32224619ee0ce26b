//! The largest sizes accepted, besides those of [`mdp_core::limits`].
//!
//! A later release may raise them.

/// Histories that a learner stores, unless its `max_histories` says otherwise. With 4 actions
/// that many take under 1 GiB.
pub const HISTORIES: usize = 1 << 23;
/// Numbers that the history-dependent comparator holds: for each history that is left after
/// merging, one for each world, action and successor.
pub const COMPARATOR_NUMBERS: usize = 1 << 24;
/// Products that it takes to find that comparator's value once: its histories' actions and
/// successors, times the worlds.
pub const COMPARATOR_WORK: usize = 1 << 26;
/// Deterministic policies that the search for the best Markov one tries, times the pairs and
/// transitions of all worlds. The last layer's actions aren't searched.
pub const MARKOV_SEARCH: usize = 1 << 30;

/// Pairs of a longer context and an action that `context-tracker` keeps, unless its `max_cells` says otherwise.
pub const CONTEXT_CELLS: usize = 1 << 20;
/// State-action pairs for `context-tracker`, which keeps about 300 bytes for each.
pub const CONTEXT_PAIRS: usize = 1 << 22;
