//! The trait that an algorithm implements.

use crate::error::Result;
use crate::math::random::Random;
use crate::model::layout::{Action, State};
use crate::options::values::Options;
use crate::policy::behaviour::Behaviour;
use crate::policy::choice::Choice;
use crate::store::checkpoint::no_migration;
use crate::world::episode::Episode;

/// An online learning algorithm. Give it a [`LearnerKind`](crate::LearnerKind) to use it.
///
/// An [`Agent`](crate::Agent) or a [`Run`](crate::Run) makes the calls and enforces the protocol:
/// `begin`, then `choose` for each layer in turn, then `learn`, once. States are always of the
/// right layer, and outcomes from 0 to 1. All randomness must come from the stream that is passed
/// in, and a call that fails should change nothing.
pub trait Learner: Send + 'static {
    /// Starts the episode numbered `number`, from 0. The result is kept as its [`Episode::note`].
    fn begin(&mut self, _number: u64, _random: &mut Random) -> Result<u64> {
        Ok(0)
    }

    /// Chooses the next action of `episode`, which is now in `state`.
    fn choose(&mut self, episode: &Episode, state: State, random: &mut Random) -> Result<Choice>;

    /// Learns from an episode. A live one may be cut short, even to no steps, and lack outcomes.
    fn learn(&mut self, episode: &Episode) -> Result<()>;

    /// Passes over at most `most` episodes that would teach it nothing, from the one numbered `number`, and
    /// says how many. `None`, the default, means that it never can.
    ///
    /// Only a [`Run`](crate::Run) calls this. Those episodes are scored by [`behaviour`](Self::behaviour),
    /// which must be the same for all of them. If they are fewer than `most`, the next episode is played at
    /// once, before any save. So a learner that teaches itself by chance draws their number with
    /// [`Random::failures`], and then makes that next episode one that teaches.
    ///
    /// A call in which `most` is 0 comes between any skipping and a save, so bookkeeping can wait until then.
    fn skip(&mut self, _number: u64, _most: u64, _random: &mut Random) -> Option<u64> {
        None
    }

    /// How it acts in the episode that last began.
    fn behaviour(&self) -> Behaviour<'_> {
        Behaviour::Hidden
    }

    /// The action that it now holds best in `state`. By default, its policy's likeliest.
    fn best_action(&self, state: State) -> Option<Action> {
        match self.behaviour() {
            Behaviour::Markov(policy) | Behaviour::Detours { policy, .. } => {
                Some(policy.likeliest(state))
            }
            _ => None,
        }
    }

    /// With duels, its estimate of each arm's Borda score in `state`, if it has one yet.
    fn borda_scores(&self, _state: State) -> Option<Vec<f64>> {
        None
    }

    /// The parameters in force, whether they were set or derived.
    fn parameters(&self) -> Options {
        Options::new()
    }

    /// Which of its [`parameters`](Self::parameters) follow a schedule, so that their present values
    /// wouldn't repeat the run if they were set as constants.
    fn scheduled(&self) -> Vec<String> {
        Vec::new()
    }

    /// Figures about how its run has gone so far, by name, which results report beside its scores.
    fn diagnostics(&self) -> Options {
        Options::new()
    }

    /// What its user should know, such as that its theorem doesn't cover this run.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// Everything that it has learned, for a checkpoint; [`encode`](crate::checkpoint::encode)
    /// makes the bytes. With `None` it can't be saved, and an interrupted run starts again.
    fn save(&self) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// Checks and takes up what `save` gave. It is called on a new learner, made from the same
    /// setting and options.
    fn restore(&mut self, _saved: &[u8]) -> Result<()> {
        Ok(())
    }

    /// The version of what `save` gives, from 1. Raise it whenever those bytes change.
    fn saved_version(&self) -> u32 {
        1
    }

    /// Turns what `save` gave in an earlier `version` into what it gives in the next one. It is
    /// called once for each version in between, before `restore`.
    fn migrate(&self, version: u32, _saved: &[u8]) -> Result<Vec<u8>> {
        Err(no_migration(version))
    }
}
