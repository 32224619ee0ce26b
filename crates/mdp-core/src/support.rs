//! What the workspace's other crates share, and nobody else should use: it may change in any release.

use std::ops::Range;

pub use crate::error::unknown_name;
pub use crate::math::alias::{AliasTable, AliasTables};
pub use crate::math::numerics::{
    arg_max, arg_min, check_distribution, check_unit, dot, largest, mean, mix, normalise,
};
pub use crate::math::random::{gamma, normals, split, threshold};
pub use crate::model::kernel::Kernel;
pub use crate::model::names::{natural_order, printable};
pub use crate::model::passes::at_start;
pub use crate::policy::contexts::ContextTables;
pub use crate::policy::history::grow;
pub use crate::protocol::restart::shared_keys;
pub use crate::protocol::tuning::{LARGEST_RATE, held_for, holding_key};
pub use crate::store::files::write_all;
pub use crate::store::numbers::restore_numbers;
pub use crate::store::v1::HistoryPolicyV1;
pub use crate::world::sampler::Sampler;
use crate::{
    Action, Agent, Episode, Feedback, HistoryPolicy, Key, Layout, Mdp, Optimum, Policy, Result,
    Run, Setting, State, Table, World, Worlds,
};

/// Refuses a `size` of `what` above `limit`. The size is a float so that products can't overflow.
#[inline]
pub fn check_limit(what: &str, size: f64, limit: usize) -> Result<()> {
    crate::limits::check(what, size, limit)
}

/// A policy with its value.
pub fn optimum<P>(value: f64, policy: P) -> Optimum<P> {
    Optimum { value, policy }
}

/// Lends a type's crate-private methods, through a trait that has to be imported from `support`. Each is
/// documented where it is defined.
#[macro_export]
#[doc(hidden)]
macro_rules! lend {
    ($trait:ident for $type:ty {
        $(fn $name:ident($($parameters:tt)*) -> $result:ty = ($($arguments:tt)*);)+
    }) => {
        #[allow(missing_docs)]
        pub trait $trait: Sized {
            $(fn $name($($parameters)*) -> $result;)+
        }

        impl $trait for $type {
            $(#[inline(always)]
            fn $name($($parameters)*) -> $result {
                <$type>::$name($($arguments)*)
            })+
        }
    };
}

lend!(RawAgent for Agent {
    fn check_open(&self, episode: &Episode) -> Result<()> = (self, episode);
    fn next_state(&self, episode: &Episode, name: &str) -> Result<State> = (self, episode, name);
});

lend!(RawContextPolicy for crate::ContextPolicy {
    fn from_tables(layout: &Layout, tables: ContextTables) -> Result<Self> = (layout, tables);
    fn tables(&self) -> &ContextTables = (self);
    fn edit(&mut self) -> &mut ContextTables = (self);
    fn state(&self, node: usize) -> State = (self, node);
    fn slots(&self, node: usize) -> Range<usize> = (self, node);
    fn firm(&self, node: usize) -> Action = (self, node);
    fn edges(&self, node: usize, action: Action) -> &[[u32; 2]] = (self, node, action);
    fn child(&self, via: Option<(usize, Action)>, state: State) -> usize = (self, via, state);
});

lend!(RawEpisode for Episode {
    fn is_of_duels(&self) -> bool = (self);
});

lend!(RawKey for Key {
    fn is_text(&self) -> bool = (self);
});

lend!(RawLearnerKind for crate::LearnerKind {
    fn with_mean_scoring(self) -> Self = (self);
});

lend!(RawLayout for Layout {
    fn has_names(&self) -> bool = (self);
    fn check_pairs(&self, what: &str, values: &[f64]) -> Result<()> = (self, what, values);
    fn for_duels(start: &[(&str, f64)], later: &[&[&str]], arms: &[&str], can_end: bool)
        -> Result<Self> = (start, later, arms, can_end);
});

lend!(RawMdp for Mdp {
    fn kernel(&self) -> &Kernel = (self);
});

lend!(RawPolicy for Policy {
    fn edit(&mut self) -> &mut [f64] = (self);
});

lend!(RawHistoryPolicy for HistoryPolicy {
    fn child(&self, via: Option<(usize, Action)>, state: State) -> Option<usize>
        = (self, via, state);
    fn is_child(&self, node: usize, via: Option<(usize, Action)>, state: State) -> bool
        = (self, node, via, state);
    fn find(&self, history: impl Iterator<Item = (State, Action)>, state: State) -> Option<usize>
        = (self, history, state);
    fn insert(&mut self, via: Option<(usize, Action)>, state: State) -> Result<usize>
        = (self, via, state);
    fn slot_count(&self) -> usize = (self);
    fn slots(&self, node: usize) -> Range<usize> = (self, node);
    fn state(&self, node: usize) -> State = (self, node);
    fn parent(&self, node: usize) -> Option<(usize, usize)> = (self, node);
    fn probabilities(&self, node: usize) -> &[f64] = (self, node);
    fn edit(&mut self, node: usize) -> &mut [f64] = (self, node);
    fn store(&self) -> HistoryPolicyV1 = (self);
    fn from_stored(layout: &Layout, stored: HistoryPolicyV1) -> Result<Self> = (layout, stored);
});

lend!(RawRun for Run {
    fn changes(&self) -> (u64, &[u64]) = (self);
});

lend!(RawSetting for Setting {
    fn of_layout(layout: &Layout, feedback: Feedback) -> Result<Self> = (layout, feedback);
});

lend!(RawTable for Table {
    fn into_duels(self, arms: &[String], pick: impl FnMut(&str, &[String]) -> Result<Vec<usize>>)
        -> Result<Self> = (self, arms, pick);
});

lend!(RawWorld for World {
    fn duels(mdp: &Mdp, losses: Vec<f64>, left_wins: Vec<f64>) -> Result<Self>
        = (mdp, losses, left_wins);
    fn in_range(mdp: &Mdp, losses: &[f64], range: [f64; 2], is_bernoulli: bool) -> Result<Self>
        = (mdp, losses, range, is_bernoulli);
    fn chances(&self) -> Option<&[f64]> = (self);
    fn id(&self) -> u64 = (self);
    fn sampler(&self) -> &Sampler = (self);
});

lend!(RawWorlds for Worlds {
    fn equal_phases(mdp: &Mdp, phases: usize, episodes: u64, draw: impl FnMut() -> Result<World>)
        -> Result<Self> = (mdp, phases, episodes, draw);
});

lend!(RawLaw for crate::Law {
    fn id(&self) -> u64 = (self);
    fn least_loss(&self) -> Option<f64> = (self);
    fn uniform_values(&self, history: &[(crate::State, crate::Action)], state: crate::State, values: &mut [f64])
        -> bool = (self, history, state, values);
});
