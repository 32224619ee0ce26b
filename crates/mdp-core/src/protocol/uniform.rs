//! The learner that doesn't learn.

use crate::error::Result;
use crate::math::random::Random;
use crate::model::layout::{Action, State};
use crate::policy::behaviour::Behaviour;
use crate::policy::choice::Choice;
use crate::policy::markov::Policy;
use crate::protocol::kind::LearnerKind;
use crate::protocol::learner::Learner;
use crate::world::episode::Episode;

/// `uniform`: plays every action equally often. Its regret is the yardstick for the others'.
pub fn uniform() -> LearnerKind {
    LearnerKind::new("uniform", |setting, _| Ok(Uniform(Policy::uniform(setting.layout()))))
        .with_summary("Plays every action equally often: the yardstick for the others.")
        .with_overlap()
}

struct Uniform(Policy);

impl Learner for Uniform {
    #[inline]
    fn choose(&mut self, _: &Episode, state: State, random: &mut Random) -> Result<Choice> {
        let probabilities = self.0.at(state);
        Ok(Choice::new(Action::new(random.below(probabilities.len())), probabilities[0]))
    }

    fn learn(&mut self, _: &Episode) -> Result<()> {
        Ok(())
    }

    fn skip(&mut self, _: u64, most: u64, _: &mut Random) -> Option<u64> {
        Some(most)
    }

    #[inline]
    fn behaviour(&self) -> Behaviour<'_> {
        Behaviour::Markov(&self.0)
    }

    fn best_action(&self, _: State) -> Option<Action> {
        None
    }

    fn save(&self) -> Result<Option<Vec<u8>>> {
        Ok(Some(Vec::new()))
    }
}
