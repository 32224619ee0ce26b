//! Skipping, for a learner whose every step explores by a coin of its own.
//!
//! The coins don't depend on the states, so the number of failures before the next exploring step is
//! geometric. It gives both how many episodes teach nothing and which step of the next one explores first.
//! The steps before that one are drawn given that they don't, and those after it as usual.

use mdp_core::{Choice, Episode, Random};

/// The step at which the next episode must first explore, if that has been drawn.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cue(Option<usize>);

impl Cue {
    /// How many episodes pass without exploring, up to `most`.
    pub(super) fn skip(
        &mut self,
        rate: f64,
        horizon: usize,
        most: u64,
        random: &mut Random,
    ) -> u64 {
        let failures = random.failures(rate);
        let episodes = failures / horizon as u64;
        self.0 = (episodes < most).then_some((failures % horizon as u64) as usize);
        episodes.min(most)
    }

    /// Whether the next step of `episode` must explore or must not, if that is settled.
    #[inline(always)]
    pub(super) fn next(&mut self, episode: &Episode) -> Option<bool> {
        self.0?;
        Some(self.0.take_if(|first| *first <= episode.steps().len()).is_some())
    }
}

/// A draw that didn't explore, which is one with a note of 0.
pub(super) fn quiet(mut draw: impl FnMut() -> Choice) -> Choice {
    loop {
        let choice = draw();
        if choice.note == 0.0 {
            return choice;
        }
    }
}
