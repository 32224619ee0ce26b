//! What a learner shows of how it acts.

use crate::policy::detours::Detours;
use crate::policy::history::HistoryPolicy;
use crate::policy::markov::Policy;

/// How a learner acts in the episode that has just begun. The runner scores this.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Behaviour<'a> {
    /// One Markov policy.
    Markov(&'a Policy),
    /// One of several Markov policies, drawn for the whole episode by weights that sum to 1.
    Mixture(&'a [(f64, Policy)]),
    /// A mixture that is scored in one pass, however many states there are.
    Detours {
        /// What is played wherever no detour says otherwise.
        policy: &'a Policy,
        /// The detours, of which an episode takes one uniformly.
        detours: &'a Detours,
        /// The chance that an episode takes one.
        rate: f64,
    },
    /// A history-dependent policy.
    History(&'a HistoryPolicy),
    /// Not shown. Regret is then sampled.
    Hidden,
}
