//! A learner behind the protocol.

use crate::options::declared::OptionType;
use crate::world::feedback::Objective;
use std::fmt;

use crate::error::{Error, ErrorKind, Result, ensure};
use crate::limits;
use crate::math::numerics::check_unit;
use crate::model::layout::{Action, State};
use crate::options::values::Options;
use crate::policy::behaviour::{Behaviour, markov_policy};
use crate::policy::choice::Choice;
use crate::policy::markov::Policy;
use crate::protocol::kind::LearnerKind;
use crate::protocol::ledger::Ledger;
use crate::protocol::play::{Compiled, chosen_pair};
use crate::protocol::silence::Answers;
use crate::world::episode::{Answer, Checked, Episode, Step};
use crate::world::setting::Setting;

/// A learner with its random stream, which a caller drives one call at a time.
///
/// [`begin`](Self::begin) an episode, [`act`](Self::act) in each state, [`record`](Episode::record)
/// outcomes as they come, and [`finish`](Self::finish) it. A call that breaks this protocol is an
/// error that changes nothing.
///
/// ```
/// use mdp_core::{Agent, Feedback, Layout, Options, Setting};
///
/// let layout = Layout::grid(2, 3, 4)?;
/// let setting = Setting::unknown_transitions(&layout, Feedback::Losses)?;
/// let mut agent = Agent::new(&mdp_core::uniform(), &setting, &Options::new(), 7)?;
///
/// let mut episode = agent.begin()?;
/// agent.act(&mut episode, layout.find_state(0, "0")?)?;
/// agent.act(&mut episode, layout.find_state(1, "2")?)?;
/// episode.record(1, Some(0.25))?;
/// agent.finish(&episode)?;
/// assert!(agent.finish(&episode).is_err());
/// # Ok::<(), mdp_core::Error>(())
/// ```
pub struct Agent {
    kind: LearnerKind,
    pub(super) options: Options,
    pub(super) setting: Setting,
    pub(crate) learner: Box<dyn Compiled>,
    pub(crate) ledger: Ledger,
    pub(super) answers: Answers,
    /// The names of the arms. There are none without duels.
    pub(super) arms: Vec<String>,
}

impl fmt::Debug for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Agent")
            .field("kind", &self.kind.name())
            .field("begun", &self.begun())
            .finish_non_exhaustive()
    }
}

impl Agent {
    /// A new learner of `kind`. The same seed and the same calls give the same choices.
    pub fn new(
        kind: &LearnerKind,
        setting: &Setting,
        options: &Options,
        seed: u64,
    ) -> Result<Self> {
        let options = kind.aimed(setting, options);
        let (learner, setting) = kind.construct(setting, &options)?;
        Ok(Self {
            kind: kind.clone(),
            options,
            learner,
            ledger: Ledger::new(kind.name(), &setting, seed),
            answers: Answers::default(),
            arms: setting.arm_names(),
            setting,
        })
    }

    /// Opens an episode.
    pub fn begin(&mut self) -> Result<Episode> {
        let ledger = &mut self.ledger;
        if let Some(open) = ledger.open.keys().next() {
            ensure!(
                self.kind.allows_overlap(),
                Protocol,
                "`{}` plays one episode at a time, and episode {open} is still open; finish it first",
                self.kind.name()
            );
        }
        limits::check(
            "open episodes (finish or abandon some)",
            ledger.open.len() as f64 + 1.0,
            limits::OPEN_EPISODES,
        )?;
        let note = self.learner.begin(ledger.begun, &mut ledger.random)?;
        let episode = Episode::new(ledger.mark, ledger.begun, note);
        ledger.open.insert(ledger.begun, (note, ledger.mark.bits));
        ledger.begun += 1;
        Ok(episode)
    }

    /// Chooses the next action of `episode`, which is now in `state`. The step before needn't have
    /// its outcome yet.
    pub fn act(&mut self, episode: &mut Episode, state: State) -> Result<Action> {
        self.check_open(episode)?;
        self.check_new_steps(episode)?;
        self.check_state(&episode.steps, state)?;
        let choice = self.learner.choose(episode, state, &mut self.ledger.random)?;
        chosen_pair(self.setting.layout(), state, choice)?;
        let ended = self.setting.layout().is_ended(state);
        episode.steps.push(Step::new(
            state,
            choice,
            if ended { Answer::Given(self.setting.ended_loss()) } else { Answer::Awaited },
        ));
        episode.checked = Checked { by: self.ledger.mark.bits, steps: episode.steps.len() };
        Ok(choice.action)
    }

    /// Says that the process ended after the last step of `episode`, as a terminated one does. Its
    /// remaining steps are then in the ended states. Outcomes can still be recorded.
    ///
    /// An episode that was merely cut short goes straight to [`finish`](Self::finish).
    pub fn end(&mut self, episode: &mut Episode) -> Result<()> {
        self.check_open(episode)?;
        for layer in episode.steps.len()..self.setting.layout().horizon() {
            let impossible = || {
                Error::new(
                    ErrorKind::Protocol,
                    format!(
                        "no episode can end before step {layer}; finish it as it is to cut it short. To allow an \
                         early end, give the setting `ended_loss` (duels) or `can_end` (numbers), or with known \
                         transitions a row that ends the episode"
                    ),
                )
            };
            self.act(episode, self.setting.layout().ended(layer).ok_or_else(impossible)?)?;
        }
        Ok(())
    }

    /// Learns from `episode` and closes it. It may be cut short, and may lack outcomes.
    pub fn finish(&mut self, episode: &Episode) -> Result<()> {
        self.check_open(episode)?;
        self.check_steps(episode)?;
        if self.kind.fills_silence {
            self.learner.learn(&self.answers.filled(&self.setting, episode))?;
            self.answers.add(&self.setting, episode);
        } else {
            self.learner.learn(episode)?;
        }
        self.ledger.open.remove(&episode.number);
        Ok(())
    }

    /// Closes the open episodes numbered below `number` as if they had no steps, and says how many
    /// there were. Use it for episodes that will never come back: any outcomes that they hold are
    /// lost, since those reach the learner only through [`finish`](Self::finish).
    pub fn abandon_before(&mut self, number: u64) -> Result<usize> {
        let lost: Vec<_> = self
            .ledger
            .open
            .range(..number)
            .map(|(&number, &(note, bits))| {
                let mut episode = Episode::new(self.ledger.mark, number, note);
                episode.mark.bits = bits;
                episode
            })
            .collect();
        lost.iter().try_for_each(|episode| self.finish(episode))?;
        Ok(lost.len())
    }

    /// Checks that this agent began `episode`, and has not closed it.
    pub fn check_open(&self, episode: &Episode) -> Result<()> {
        self.ledger.check_open(episode)
    }

    /// Checks that `state` can follow `earlier`.
    fn check_state(&self, earlier: &[Step], state: State) -> Result<()> {
        let (layout, layer) = (self.setting.layout(), earlier.len());
        ensure!(
            layer < layout.horizon(),
            Protocol,
            "the episode has made all its {layer} steps; finish it"
        );
        ensure!(
            layout.layer_range(layer).contains(&state.index()),
            Protocol,
            "state {} is not one of step {layer}",
            state.index()
        );
        let possible = match (earlier.last(), self.setting.transitions()) {
            (None, _) => layout.start()[state.index()] > 0.0,
            (Some(last), Some(mdp)) => mdp.probability(last.state(), last.action(), state) > 0.0,
            (Some(last), None) => {
                layout.ended(layer - 1) != Some(last.state()) || layout.ended(layer) == Some(state)
            }
        };
        let before = || {
            earlier.last().map_or("the start".to_owned(), |last| {
                format!("what was played in `{}`", layout.state_name(last.state()))
            })
        };
        ensure!(
            possible,
            Protocol,
            "{}: the known transitions rule it out after {}",
            layout.describe(state),
            before()
        );
        Ok(())
    }

    /// An episode may have been through a file or a network, so nothing in it is taken on trust.
    pub(super) fn check_steps(&self, episode: &Episode) -> Result<()> {
        self.check_steps_from(episode, 0)
    }

    /// Leaves out the steps that this agent has checked before, so that acting through an episode
    /// takes time in proportion to its length.
    fn check_new_steps(&self, episode: &Episode) -> Result<()> {
        let Checked { by, steps } = episode.checked;
        self.check_steps_from(episode, if by == self.ledger.mark.bits { steps } else { 0 })
    }

    fn check_steps_from(&self, episode: &Episode, first: usize) -> Result<()> {
        (first..).zip(&episode.steps[first..]).try_for_each(|(layer, step)| {
            self.check_state(&episode.steps[..layer], step.state())?;
            chosen_pair(
                self.setting.layout(),
                step.state(),
                Choice::new(step.action(), step.probability()).with_note(step.note()),
            )?;
            ensure!(
                step.probability() > 0.0 && step.probability() <= 1.0 + 1e-9,
                "step {layer} has probability {}",
                step.probability()
            );
            ensure!(step.note().is_finite(), "step {layer} has the note {}", step.note());
            step.outcome().map_or(Ok(()), |outcome| check_unit("outcome", outcome))
        })
    }

    /// The kind of learner that this agent drives.
    pub fn kind(&self) -> &LearnerKind {
        &self.kind
    }

    /// What it was told. This has transitions only if its kind needs them.
    pub fn setting(&self) -> &Setting {
        &self.setting
    }

    /// How many episodes have begun, which is the next one's number.
    pub fn begun(&self) -> u64 {
        self.ledger.begun
    }

    /// How many episodes are open.
    pub fn open(&self) -> usize {
        self.ledger.open.len()
    }

    /// How the learner acts in the episode that last began.
    pub fn behaviour(&self) -> Behaviour<'_> {
        self.learner.behaviour()
    }

    fn has(&self, state: State) -> Option<State> {
        (state.index() < self.setting.layout().state_count()).then_some(state)
    }

    /// The action that it now holds best in `state`, if it holds one.
    pub fn best_action(&self, state: State) -> Option<Action> {
        self.learner.best_action(self.has(state)?)
    }

    /// With duels, its estimate of each arm's Borda score in `state`, if it has one yet.
    pub fn borda_scores(&self, state: State) -> Option<Vec<f64>> {
        self.learner.borda_scores(self.has(state)?)
    }

    /// Which of its [`parameters`](Self::parameters) are only the present values of a schedule.
    pub fn scheduled(&self) -> Vec<String> {
        self.learner.scheduled()
    }

    /// The Markov policy that it acts by just now. For a learner that draws one of several for each
    /// episode, it is the policy that visits each pair equally often.
    pub fn policy(&self) -> Result<Policy> {
        markov_policy(self.behaviour(), self.setting().transitions())
            .map_err(|error| error.at(format_args!("`{}`", self.kind().name())))
    }

    /// The parameters in force, whether they were set or derived.
    pub fn parameters(&self) -> Options {
        let defaults = Options::defaults(self.kind.keys());
        defaults.overridden_by(&self.learner.parameters()).overridden_by(&self.options)
    }

    /// Which arm the learner tries to find, if it has said.
    pub fn objective(&self) -> Option<Objective> {
        Objective::read(self.options.get("objective")).or(self.kind.objective())
    }

    /// The learner's figures about how its run has gone so far, such as `tracker`'s `fallback_share`.
    pub fn diagnostics(&self) -> Options {
        self.learner.diagnostics()
    }

    /// What its user should know, such as that its theorem doesn't cover this many episodes.
    pub fn warnings(&self) -> Vec<String> {
        self.learner.warnings()
    }
}
