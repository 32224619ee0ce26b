//! The plans that open episodes follow.

use std::collections::BTreeMap;

use mdp_core::{Episode, Error, ErrorKind, Result};

use super::notes::PlanNote;

/// A policy that is held for a batch of episodes.
pub(crate) trait Batch: Clone {
    fn name(&self) -> PlanNote;
    /// How many episodes that follow it are open.
    fn open(&mut self) -> &mut u64;
}

/// The present plan, and the earlier ones that open episodes still follow.
///
/// An episode keeps to the plan that it began under, because a weight of 1/q(s) is only right if
/// that plan chose all the steps before s.
pub(crate) struct Plans<P> {
    pub(crate) current: P,
    retired: BTreeMap<PlanNote, P>,
}

impl<P: Batch> Plans<P> {
    pub(crate) fn new(current: P, retired: Vec<P>) -> Self {
        Self { current, retired: retired.into_iter().map(|plan| (plan.name(), plan)).collect() }
    }

    pub(crate) fn retired(&self) -> impl Iterator<Item = &P> {
        self.retired.values()
    }

    /// Keeps a copy of the present plan if any episode still needs it. Call this before replanning.
    pub(crate) fn retire(&mut self) {
        if *self.current.open() > 0 {
            self.retired.insert(self.current.name(), self.current.clone());
        }
    }

    /// Opens an episode under the present plan, and returns its note.
    #[inline(always)]
    pub(crate) fn begin(&mut self) -> u64 {
        *self.current.open() += 1;
        self.current.name().0
    }

    #[inline(always)]
    pub(crate) fn is_current(&self, episode: &Episode) -> bool {
        PlanNote::read(episode) == self.current.name()
    }

    /// The plan that `episode` follows.
    #[inline(always)]
    pub(crate) fn of(&mut self, episode: &Episode) -> Result<&mut P> {
        if self.is_current(episode) { Ok(&mut self.current) } else { self.retired_for(episode) }
    }

    #[cold]
    fn retired_for(&mut self, episode: &Episode) -> Result<&mut P> {
        self.retired.get_mut(&PlanNote::read(episode)).ok_or_else(|| {
            Error::new(
                ErrorKind::Protocol,
                format!("the plan of episode {} is not this learner's", episode.number()),
            )
        })
    }

    /// Closes `episode`, and drops its plan if that is retired and now unused.
    #[inline(always)]
    pub(crate) fn close(&mut self, episode: &Episode) -> Result<()> {
        let open = self.of(episode)?.open();
        *open = open.saturating_sub(1);
        if *open == 0 && !self.is_current(episode) {
            self.retired.remove(&PlanNote::read(episode));
        }
        Ok(())
    }
}
