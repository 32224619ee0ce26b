//! One learner against one environment, with its regret curve.

use std::fmt;
use std::time::{Duration, Instant};

use crate::error::{Error, ErrorKind, Result, ensure};
use crate::limits;
use crate::math::random::{Random, Stream};
use crate::model::layout::Layout;
use crate::options::declared::choices;
use crate::options::values::Options;
use crate::policy::behaviour::{Behaviour, visible_policy};
use crate::protocol::agent::Agent;
use crate::protocol::kind::LearnerKind;
use crate::protocol::play::{Context, LossTotal};
use crate::run::comparator::BestLoss;
use crate::score::dynamic::Dynamic;
use crate::score::hindsight::Hindsight;
use crate::score::scorer::Scorer;
use crate::world::environment::{Comparator, Environment};
use crate::world::episode::Episode;
use crate::world::law::Law;

/// The revision of the built-in algorithms. It rises with each release that changes the bits of any
/// curve, so that runs which were made by different code can be told apart.
pub const REVISION: u32 = 2;

choices! {
    /// What a run is scored by.
    #[non_exhaustive]
    pub enum Score {
        /// The learner's loss, minus that of the best fixed policy for the same episodes.
        Regret = "regret",
        /// The learner's loss, minus that of the best policy for each episode's own law. It equals the
        /// regret until the law changes.
        DynamicRegret = "dynamic_regret",
        /// The learner's expected total loss.
        Loss = "loss",
    }
}

/// The episodes at which a run of `episodes` records its regret: 100 that suit a linear axis and up
/// to 100 that suit a logarithmic one, in order, the last episode included.
fn curve_episodes(episodes: u64) -> Vec<u64> {
    let linear = (1..=100).map(|part| (u128::from(episodes) * part / 100) as u64);
    let logarithmic =
        (0..100).map(|part| libm::pow(episodes as f64, f64::from(part) / 100.0).round() as u64);
    let mut points: Vec<u64> = linear.chain(logarithmic).filter(|&episode| episode > 0).collect();
    points.sort_unstable();
    points.dedup();
    points
}

/// A run of one learner in one environment.
///
/// Its regret after t episodes is the expected loss of the behaviour that was played, summed over
/// those episodes, minus that of the best fixed policy for the same t episodes. Both come from the
/// model, not from samples, unless [`is_exact`](Self::is_exact) says otherwise. It can be negative.
///
/// It doesn't play the episodes that its learner can [skip](crate::Learner::skip), unless the environment
/// observes the episodes. The curve has the same bits however the run is divided into calls, saved and restored.
pub struct Run {
    pub(super) agent: Agent,
    pub(super) environment: Box<dyn Environment>,
    pub(super) points: Vec<u64>,
    pub(super) scorer: Scorer,
    episode: Episode,
    pub(super) totals: Totals,
    /// A run that goes on from a checkpoint of format 1 has none.
    pub(super) dynamic: Option<Dynamic>,
    pub(super) failure: Option<Error>,
    pub(super) revisions: Vec<u32>,
    /// The environment's hash of its instance, from before the first episode.
    pub(super) instance: u64,
    comparator: Comparator,
    pub(super) missing_regret: Option<String>,
    pub(super) skips: bool,
}

#[derive(Clone)]
pub(super) struct Totals {
    pub(super) episodes: u64,
    pub(super) random: Random,
    pub(super) played_loss: LossTotal,
    /// Present where the environment leaves the comparator to us.
    pub(super) hindsight: Option<Hindsight>,
    pub(super) curve: Vec<(u64, f64)>,
    pub(super) elapsed: Duration,
}

impl fmt::Debug for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Run")
            .field("agent", &self.agent)
            .field("episodes", &self.totals.episodes)
            .finish_non_exhaustive()
    }
}

impl Run {
    /// A run of `episodes` episodes that hasn't started. It is refused if the learner doesn't fit
    /// the environment. Its regret is against the [strongest](Comparator::strongest) comparator that fits.
    pub fn new(
        environment: Box<dyn Environment>,
        kind: &LearnerKind,
        options: &Options,
        episodes: u64,
        seed: u64,
    ) -> Result<Self> {
        Self::against(None, environment, kind, options, episodes, seed)
    }

    /// The same as [`new`](Self::new), but with its regret against `comparator` if one is given.
    pub fn against(
        comparator: Option<Comparator>,
        environment: Box<dyn Environment>,
        kind: &LearnerKind,
        options: &Options,
        episodes: u64,
        seed: u64,
    ) -> Result<Self> {
        let mut agent = Agent::new(
            kind,
            &environment.setting().clone().with_episodes(episodes)?,
            options,
            seed,
        )?;
        let steps = episodes as f64 * environment.setting().layout().horizon() as f64;
        let units = environment.units();
        let most = steps * units.span().max(units.least_loss().abs());
        ensure!(
            most <= limits::TOTAL_LOSS,
            Limit,
            "the losses are too large: a run's could add up to {most:.1e}, and the limit is {:e}; give them in larger units",
            limits::TOTAL_LOSS
        );
        let comparator =
            comparator.unwrap_or_else(|| Comparator::strongest(environment.as_ref(), episodes));
        if comparator.misses_the_best_in(environment.as_ref()) {
            // So that it takes up no checkpoint of a run with another regret.
            agent.ledger.id ^= 2;
        }
        let best = BestLoss::of(comparator, environment.as_ref(), episodes)?;
        let hindsight = matches!(best, BestLoss::LeftToRunner).then(Hindsight::default);
        let skips = !environment.is_adaptive()
            && agent.learner.skip(0, 0, &mut agent.ledger.random.clone()).is_some();
        Ok(Self {
            scorer: Scorer::new(environment.setting().layout()),
            episode: Episode::new(agent.ledger.mark, 0, 0),
            points: curve_episodes(episodes),
            totals: Totals {
                episodes,
                random: Random::new(seed, Stream::Environment),
                played_loss: LossTotal::default(),
                hindsight,
                curve: Vec::new(),
                elapsed: Duration::ZERO,
            },
            revisions: Vec::new(),
            instance: environment.instance_hash(),
            comparator,
            missing_regret: if let BestLoss::Missing(reason) = best { Some(reason) } else { None },
            agent,
            environment,
            dynamic: Some(Dynamic::default()),
            failure: None,
            skips,
        })
    }

    /// The same run, which plays every episode. Its curve has the same distribution, from other random draws.
    #[must_use]
    pub fn without_fast_forward(self) -> Self {
        Self { skips: false, ..self }
    }

    /// Whether it skips episodes.
    pub fn is_fast_forwarded(&self) -> bool {
        self.skips
    }

    /// Plays up to `episodes` more episodes; a [fast-forwarded](Self::is_fast_forwarded) run may go further.
    /// After an error, the run can't go on.
    pub fn advance(&mut self, episodes: u64) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let end = self.played().saturating_add(episodes).min(self.totals.episodes);
        if end > self.played() && !self.revisions.contains(&REVISION) {
            self.revisions.push(REVISION);
            self.revisions.sort_unstable();
        }
        let start = Instant::now();
        self.advance_to(end).inspect_err(|error| self.failure = Some(error.clone()))?;
        self.totals.elapsed = self.totals.elapsed.saturating_add(start.elapsed());
        Ok(())
    }

    /// Plays all the remaining episodes, and returns the final regret. A run that has
    /// [no regret](Self::missing_regret) is completed too, and then gives the reason as an error.
    pub fn complete(&mut self) -> Result<f64> {
        self.advance(u64::MAX)?;
        if let Some(reason) = &self.missing_regret {
            return Err(Error::new(ErrorKind::Limit, format!("the run has no regret: {reason}")));
        }
        Ok(self.totals.curve.last().map_or(0.0, |point| point.1))
    }

    fn advance_to(&mut self, end: u64) -> Result<()> {
        let layout = self.environment.setting().layout().clone();
        let is_adaptive = self.environment.is_adaptive();
        while self.played() < end {
            let (played, point) = (self.played(), self.points[self.totals.curve.len()]);
            let is_watched = is_adaptive && self.environment.wants_policy(played);
            let first_note = is_watched.then(|| self.begin_in_view()).transpose()?;
            let stage = self.environment.stage(played)?;
            stage.law.check_layout(&layout)?;
            let law = &stage.law;
            self.scorer.switch(law.simplest());
            if self.skips {
                self.fast_forward(&layout, law, played + stage.episodes.min(point - played))?;
            } else {
                self.play(&layout, law, stage.episodes.min(point.min(end) - played), first_note)?;
            }
            let episodes = self.played() - played;
            if let Some(hindsight) = &mut self.totals.hindsight {
                hindsight.add(&stage.law, episodes)?;
            }
            if let Some(dynamic) = &mut self.dynamic {
                dynamic.add(&stage.law, played, episodes);
            }
            if self.played() == point {
                self.record_regret(point)?;
            }
        }
        if let Behaviour::History(policy) = self.agent.behaviour() {
            self.scorer.histories.adopt(policy);
        }
        Ok(())
    }

    /// Has the learner begin the next episode, shows its policy to the environment, and returns the
    /// episode's note.
    #[cold]
    fn begin_in_view(&mut self) -> Result<u64> {
        let Agent { learner, ledger, .. } = &mut self.agent;
        let transitions = self.environment.setting().transitions();
        let earlier_policy = visible_policy(learner.behaviour(), transitions);
        let earlier_stream = ledger.random.clone();
        let note = learner.begin(ledger.begun, &mut ledger.random)?;
        // Many learners plan only as an episode begins, but a plan that follows a draw could give it away.
        let policy = if ledger.random == earlier_stream {
            visible_policy(learner.behaviour(), transitions)
        } else {
            earlier_policy
        };
        self.environment.observe_policy(policy.as_ref());
        Ok(note)
    }

    #[inline]
    pub(super) fn play(
        &mut self,
        layout: &Layout,
        law: &Law,
        episodes: u64,
        first_note: Option<u64>,
    ) -> Result<()> {
        let context = Context {
            first_note,
            layout,
            law,
            ledger: &mut self.agent.ledger,
            random: &mut self.totals.random,
            scorer: &mut self.scorer,
            played_loss: &mut self.totals.played_loss,
            episode: &mut self.episode,
            observer: if self.environment.is_adaptive() {
                Some(self.environment.as_mut())
            } else {
                None
            },
        };
        self.agent.learner.play(context, episodes)
    }

    /// The best fixed policy's loss over the first `episodes` episodes, or NaN if it can't be had.
    fn best_loss(&mut self, episodes: u64) -> Result<f64> {
        if self.missing_regret.is_some() {
            return Ok(f64::NAN);
        }
        if let Some(hindsight) = &self.totals.hindsight {
            return Ok(hindsight.best_loss());
        }
        Ok(match BestLoss::of(self.comparator, self.environment.as_ref(), episodes)? {
            BestLoss::Known(loss) => loss,
            BestLoss::LeftToRunner => f64::NAN,
            BestLoss::Missing(reason) => {
                self.missing_regret = Some(reason);
                f64::NAN
            }
        })
    }

    fn record_regret(&mut self, episodes: u64) -> Result<()> {
        let loss = self.totals.played_loss.loss.total();
        let units = self.environment.units();
        let regret = (loss - self.best_loss(episodes)?) * units.span();
        ensure!(
            loss.is_finite() && (regret.is_finite() || self.missing_regret.is_some()),
            Numerical,
            "the regret after {episodes} episodes is {regret}: the learner's policy or the environment's losses are not finite"
        );
        self.totals.curve.push((episodes, regret));
        if let Some(dynamic) = &mut self.dynamic {
            // Under one law the two regrets are the same, and the comparator knows more kinds of law.
            let is_regret = !dynamic.has_changed()
                && regret.is_finite()
                && !self.comparator.misses_the_best_in(self.environment.as_ref());
            let own = if is_regret { regret } else { (loss - dynamic.least_loss()) * units.span() };
            // Rounding alone can take an exact one below 0.
            let own = if own < 0.0 && !self.totals.played_loss.sampled { 0.0 } else { own };
            let steps = episodes as f64 * self.agent.setting().layout().horizon() as f64;
            dynamic.record(episodes, own, loss * units.span() + steps * units.least_loss());
        }
        Ok(())
    }

    /// How many episodes have been played.
    pub fn played(&self) -> u64 {
        self.agent.begun()
    }

    /// The time that they took, before any checkpoint too.
    pub fn elapsed(&self) -> Duration {
        self.totals.elapsed
    }

    /// Whether all episodes have been played.
    pub fn is_complete(&self) -> bool {
        self.totals.curve.len() == self.points.len()
    }

    /// A `score` so far, in the environment's units, at about 200 episodes that suit both a linear
    /// and a logarithmic axis. A complete run's last point is its last episode.
    ///
    /// | score | is `None` if |
    /// |---|---|
    /// | regret | the run has [no comparator](Self::missing_regret) |
    /// | dynamic regret | a law has no known optimum, as a mixture of different transitions hasn't, unless it is the only law and the run has its regret against the best policy of all |
    /// | both dynamic regret and loss | the run goes on from a checkpoint of format 1 |
    pub fn curve(&self, score: Score) -> Option<&[(u64, f64)]> {
        match score {
            Score::Regret => self.missing_regret.is_none().then_some(&self.totals.curve),
            Score::DynamicRegret => self.dynamic.as_ref()?.regrets(),
            Score::Loss => self.dynamic.as_ref().map(Dynamic::losses),
        }
    }

    /// Why the run has no regret, if it has none, such as that the best policy is too large to find.
    pub fn missing_regret(&self) -> Option<&str> {
        self.missing_regret.as_deref()
    }

    /// Each [`REVISION`] that has played some of its episodes, in rising order.
    pub fn revisions(&self) -> &[u32] {
        &self.revisions
    }

    /// How often the law has changed, and how many episodes came before each of the first changes.
    pub fn changes(&self) -> (u64, &[u64]) {
        self.dynamic.as_ref().map_or((0, &[]), Dynamic::changes)
    }

    /// Whether every episode so far was scored from the model. If not, some were scored by the mean
    /// losses of the pairs that they visited, which is unbiased but noisy.
    pub fn is_exact(&self) -> bool {
        !self.totals.played_loss.sampled
    }

    /// What the regret is measured against.
    pub fn comparator(&self) -> Comparator {
        if self.missing_regret.is_some() { Comparator::None } else { self.comparator }
    }

    /// The learner.
    pub fn agent(&self) -> &Agent {
        &self.agent
    }
}
