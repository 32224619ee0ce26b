//! The hot loop: episodes of one learner under one law.

use crate::error::{Error, Result};
use crate::math::numerics::Sum;
use crate::math::random::Random;
use crate::model::layout::{Layout, State};
use crate::policy::choice::Choice;
use crate::protocol::learner::Learner;
use crate::protocol::ledger::Ledger;
use crate::score::scorer::Scorer;
use crate::world::environment::Environment;
use crate::world::episode::{Answer, Episode, Step};
use crate::world::law::{Law, Source};
use crate::world::stepper::{Place, ProcessStepper, Stepper, WorldStepper};

/// The learner's side of the score.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LossTotal {
    pub(crate) loss: Sum,
    /// Whether any episode was scored by the pairs that it happened to visit.
    pub(crate) sampled: bool,
}

/// Everything that the loop touches, besides the learner.
pub(crate) struct Context<'a> {
    pub(crate) layout: &'a Layout,
    pub(crate) law: &'a Law,
    pub(crate) ledger: &'a mut Ledger,
    pub(crate) random: &'a mut Random,
    pub(crate) scorer: &'a mut Scorer,
    pub(crate) played_loss: &'a mut LossTotal,
    pub(crate) episode: &'a mut Episode,
    pub(crate) observer: Option<&'a mut dyn Environment>,
    /// The first episode's note, if the learner has begun that episode already.
    pub(crate) first_note: Option<u64>,
}

/// A learner with the loop compiled for it, so that a step makes no virtual call.
pub(crate) trait Compiled: Learner {
    fn play(&mut self, context: Context<'_>, episodes: u64) -> Result<()>;
}

impl<L: Learner> Compiled for L {
    fn play(&mut self, context: Context<'_>, episodes: u64) -> Result<()> {
        match context.law.source() {
            Source::Worlds(_, worlds) => {
                play(self, WorldStepper::new(context.law.sums(), worlds, 0), context, episodes)
            }
            Source::Process(process) => play(
                self,
                ProcessStepper { process: process.as_ref(), memory: [0; 4] },
                context,
                episodes,
            ),
        }
    }
}

#[inline(always)]
pub(crate) fn chosen_pair(layout: &Layout, state: State, choice: Choice) -> Result<usize> {
    #[cold]
    fn no_such_action(layout: &Layout, state: State, action: usize) -> Error {
        Error::invalid(format!(
            "{}: action {action} was chosen, but there are {}",
            layout.describe(state),
            layout.action_count(state)
        ))
    }
    layout
        .pair(state, choice.action)
        .ok_or_else(|| no_such_action(layout, state, choice.action.index()))
}

#[inline(never)]
fn play(
    learner: &mut impl Learner,
    mut stepper: impl Stepper,
    context: Context<'_>,
    episodes: u64,
) -> Result<()> {
    let Context { layout, law, ledger, random, scorer, played_loss, episode, .. } = context;
    let Context { mut observer, mut first_note, .. } = context;
    let horizon = layout.horizon();
    let scored = law.simplest();
    // Local copies of the streams can stay in registers.
    let (mut choices, mut draws) = (ledger.random.clone(), random.clone());
    for _ in 0..episodes {
        episode.number = ledger.begun;
        episode.note = match first_note.take() {
            Some(note) => note,
            None => learner.begin(ledger.begun, &mut choices)?,
        };
        episode.steps.clear();
        ledger.begun += 1;
        let (mut state, mut visited) = (stepper.start(&mut draws), 0.0);
        let expected = scorer.value(scored, learner.behaviour())?;
        for layer in 0..horizon {
            let choice = learner.choose(episode, state, &mut choices)?;
            let at = Place {
                layer,
                state,
                action: choice.action,
                pair: chosen_pair(layout, state, choice)?,
            };
            let draw = stepper.step(at, expected.is_none(), &mut draws);
            episode.steps.push(Step::new(state, choice, Answer::Given(draw.outcome)));
            visited += draw.loss;
            state = draw.next;
        }
        learner.learn(episode)?;
        if let Some(observer) = &mut observer {
            observer.observe(episode);
        }
        played_loss.loss.add(expected.unwrap_or(visited));
        played_loss.sampled |= expected.is_none();
    }
    (ledger.random, *random) = (choices, draws);
    Ok(())
}
