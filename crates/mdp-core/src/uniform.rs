//! The learner that doesn't learn.

use crate::{
    Action, Behaviour, Choice, Episode, Learner, LearnerKind, Policy, Random, Result, State,
};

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
