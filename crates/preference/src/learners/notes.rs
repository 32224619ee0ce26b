//! What the learners write in the notes of episodes and steps. Stored episodes hold these numbers,
//! so their meaning can't change.

use mdp_core::{Choice, Detour, Detours, Episode, Random, Result, Step, ensure};

/// An episode's note: 1 more than the index of its detour, or 0 if it takes none.
#[derive(Clone, Copy)]
pub(super) struct DetourNote(u64);

impl DetourNote {
    pub(super) const NONE: Self = Self(0);

    #[inline]
    pub(super) fn draw(detours: &Detours, random: &mut Random) -> Self {
        Self(1 + random.below(detours.as_slice().len()) as u64)
    }

    #[inline]
    pub(super) fn written(self) -> u64 {
        self.0
    }

    #[inline]
    pub(super) fn read<'a>(episode: &Episode, detours: &'a Detours) -> Option<&'a Detour> {
        detours.as_slice().get(episode.note().checked_sub(1)? as usize)
    }
}

/// An episode's note: the number of the first episode of the plan that it follows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PlanNote(pub(super) u64);

impl PlanNote {
    #[inline(always)]
    pub(super) fn read(episode: &Episode) -> Self {
        Self(episode.note())
    }
}

/// The note of a step that played a uniform pair: the chance of being there and exploring that pair,
/// which weights its outcome. Any other step's note is 0.
#[derive(Clone, Copy)]
pub(super) struct ChanceNote(pub(super) f64);

impl ChanceNote {
    #[inline(always)]
    pub(super) fn on(self, choice: Choice) -> Choice {
        choice.with_note(self.0)
    }

    #[inline(always)]
    pub(super) fn read(step: &Step) -> Option<Self> {
        (step.note() > 0.0).then(|| Self(step.note()))
    }

    /// Refuses a chance too small to have come about. Its charge could overflow.
    pub(super) fn check(episode: &Episode) -> Result<()> {
        for (step, Self(chance)) in episode
            .steps()
            .iter()
            .enumerate()
            .filter_map(|(at, step)| Some((at, Self::read(step)?)))
        {
            ensure!(
                chance > 1e-200,
                Protocol,
                "step {step} has the note {chance:e}, which this learner never writes"
            );
        }
        Ok(())
    }
}

/// A step's note: whether it played a uniform pair, as 1 or 0.
#[derive(Clone, Copy)]
pub(super) struct ExploredNote(pub(super) bool);

impl ExploredNote {
    #[inline(always)]
    pub(super) fn on(self, choice: Choice) -> Choice {
        choice.with_note(f64::from(self.0))
    }

    #[inline(always)]
    pub(super) fn read(step: &Step) -> Self {
        Self(step.note() > 0.0)
    }
}
