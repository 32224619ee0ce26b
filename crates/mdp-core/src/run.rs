//! One learner against one environment, with its regret curve.

use std::fmt;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::agent::Progress;
use crate::checkpoint::{self, Content};
use crate::hindsight::Hindsight;
use crate::history_score::HistoryScores;
use crate::play::{Court, Tally};
use crate::score::Scorer;
use crate::{
    Agent, Behaviour, Comparator, Environment, Episode, Error, LearnerKind, Options, Random,
    Result, Stream, ensure,
};

/// The episodes at which a run of `episodes` records its regret: 100 that suit a linear axis and up
/// to 100 that suit a logarithmic one, in order, the last episode included.
pub fn curve_episodes(episodes: u64) -> Vec<u64> {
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
/// The curve has the same bits however the run is divided into calls, saved and restored.
pub struct Run {
    agent: Agent,
    environment: Box<dyn Environment>,
    points: Vec<u64>,
    scorer: Scorer,
    episode: Episode,
    record: Record,
    failure: Option<Error>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Record {
    episodes: u64,
    random: Random,
    tally: Tally,
    /// Present where the environment leaves the comparator to us.
    hindsight: Option<Hindsight>,
    curve: Vec<(u64, f64)>,
    elapsed: Duration,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    agent: Progress,
    environment: Vec<u8>,
    record: Record,
    histories: HistoryScores,
}

impl fmt::Debug for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Run")
            .field("agent", &self.agent)
            .field("episodes", &self.record.episodes)
            .finish_non_exhaustive()
    }
}

impl Run {
    /// A run of `episodes` episodes that hasn't started. It is refused if the learner doesn't fit
    /// the environment, or the comparator can't be computed.
    pub fn new(
        environment: Box<dyn Environment>,
        kind: &LearnerKind,
        options: &Options,
        episodes: u64,
        seed: u64,
    ) -> Result<Self> {
        let agent = Agent::new(
            kind,
            &environment.setting().clone().with_episodes(episodes)?,
            options,
            seed,
        )?;
        let hindsight = environment.best_loss(episodes)?.is_none().then(Hindsight::default);
        Ok(Self {
            scorer: Scorer::new(environment.setting().layout()),
            episode: Episode::new(agent.ledger.id, 0, 0),
            points: curve_episodes(episodes),
            record: Record {
                episodes,
                random: Random::new(seed, Stream::Environment),
                tally: Tally::default(),
                hindsight,
                curve: Vec::new(),
                elapsed: Duration::ZERO,
            },
            agent,
            environment,
            failure: None,
        })
    }

    /// Plays up to `episodes` more episodes. After an error, the run can't go on.
    pub fn advance(&mut self, episodes: u64) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let end = self.played().saturating_add(episodes).min(self.record.episodes);
        let start = Instant::now();
        self.advance_to(end).inspect_err(|error| self.failure = Some(error.clone()))?;
        self.record.elapsed = self.record.elapsed.saturating_add(start.elapsed());
        Ok(())
    }

    /// Plays all the remaining episodes, and returns the final regret.
    pub fn complete(&mut self) -> Result<f64> {
        self.advance(u64::MAX)?;
        Ok(self.record.curve.last().map_or(0.0, |point| point.1))
    }

    fn advance_to(&mut self, end: u64) -> Result<()> {
        let layout = self.environment.setting().layout().clone();
        while self.played() < end {
            let (played, point) = (self.played(), self.points[self.record.curve.len()]);
            let stage = self.environment.stage(played)?;
            let episodes = stage.episodes.min(point.min(end) - played);
            stage.law.check_layout(&layout)?;
            self.scorer.switch(&stage.law);
            let court = Court {
                layout: &layout,
                law: &stage.law,
                ledger: &mut self.agent.ledger,
                random: &mut self.record.random,
                scorer: &mut self.scorer,
                tally: &mut self.record.tally,
                episode: &mut self.episode,
                observer: if self.environment.is_adaptive() {
                    Some(self.environment.as_mut())
                } else {
                    None
                },
            };
            self.agent.learner.play(court, episodes)?;
            if let Some(hindsight) = &mut self.record.hindsight {
                hindsight.add(&stage.law, episodes)?;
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

    fn record_regret(&mut self, episodes: u64) -> Result<()> {
        let best = match &self.record.hindsight {
            Some(hindsight) => hindsight.best_loss(),
            None => self.environment.best_loss(episodes)?.unwrap_or(f64::NAN),
        };
        let regret = (self.record.tally.loss.total() - best) * self.environment.loss_unit();
        ensure!(regret.is_finite(), Numerical: "the regret after {episodes} episodes is {regret}: the learner's policy or the environment's losses are not finite");
        self.record.curve.push((episodes, regret));
        Ok(())
    }

    /// How many episodes have been played.
    pub fn played(&self) -> u64 {
        self.agent.begun()
    }

    /// The time that they took, before any checkpoint too.
    pub fn elapsed(&self) -> Duration {
        self.record.elapsed
    }

    /// Whether all episodes have been played.
    pub fn is_complete(&self) -> bool {
        self.record.curve.len() == self.points.len()
    }

    /// The regret so far, in the environment's units, at about 200 episodes that suit both a linear
    /// and a logarithmic axis. A complete run's last point is its last episode.
    pub fn curve(&self) -> &[(u64, f64)] {
        &self.record.curve
    }

    /// Whether every episode so far was scored from the model. If not, some were scored by the mean
    /// losses of the pairs that they visited, which is unbiased but noisy.
    pub fn is_exact(&self) -> bool {
        !self.record.tally.sampled
    }

    /// What the regret is measured against.
    pub fn comparator(&self) -> Comparator {
        self.environment.comparator()
    }

    /// The learner.
    pub fn agent(&self) -> &Agent {
        &self.agent
    }

    /// A checkpoint of the run so far, or `None` if its learner or environment can't be saved.
    pub fn save(&self) -> Result<Option<Vec<u8>>> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let (Some(agent), Some(environment)) = (self.agent.progress()?, self.environment.save()?)
        else {
            return Ok(None);
        };
        let stored = Stored {
            agent,
            environment,
            record: self.record.clone(),
            histories: self.scorer.histories.clone(),
        };
        checkpoint::seal(Content::Run, &stored).map(Some)
    }

    /// Takes up a checkpoint. This run must be new, and made just as the saved one was.
    pub fn restore(mut self, saved: &[u8]) -> Result<Self> {
        ensure!(self.played() == 0, Protocol: "only a run that hasn't started can take up a checkpoint");
        let Stored { agent, environment, record, histories } =
            checkpoint::open(Content::Run, saved)?;
        let id = self.agent.ledger.id;
        self.agent
            .resume(agent)
            .and_then(|()| self.environment.restore(&environment))
            .map_err(checkpoint::unusable)?;
        let due = self.points.iter().take_while(|&&point| point <= self.played());
        let same = self.agent.ledger.id == id
            && record.episodes == self.record.episodes
            && record.hindsight.is_some() == self.record.hindsight.is_some();
        ensure!(same && self.played() <= record.episodes && due.eq(record.curve.iter().map(|point| &point.0)), Checkpoint: "the checkpoint is of another run");
        ensure!(!record.random.is_stuck(), Checkpoint: "the checkpoint's random stream can't be right");
        (self.record, self.scorer.histories) = (record, histories);
        Ok(self)
    }
}
