//! A run, to and from a checkpoint.

use crate::error::{Result, ensure};
use crate::math::numerics::Sum;
use crate::math::random::Random;
use crate::protocol::play::LossTotal;
use crate::run::runner::{Run, Totals};
use crate::score::dynamic::Dynamic;
use crate::score::hindsight::Hindsight;
use crate::score::histories::HistoryScores;
use crate::store::{checkpoint, v1, v2, v3};

impl Run {
    /// A checkpoint of the run so far, or `None` if its learner or environment can't be saved.
    pub fn save(&self) -> Result<Option<Vec<u8>>> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let (Some(agent), Some(environment)) = (self.agent.progress()?, self.environment.save()?)
        else {
            return Ok(None);
        };
        let Totals { episodes, ref random, played_loss, ref hindsight, ref curve, elapsed } =
            self.totals;
        let run = v2::Run {
            agent,
            environment: v2::Payload {
                version: self.environment.saved_version(),
                bytes: environment,
            },
            totals: v1::Totals {
                episodes,
                random: random.words(),
                loss: played_loss.loss.parts(),
                sampled: played_loss.sampled,
                hindsight: hindsight.as_ref().map(Hindsight::store),
                curve: curve.clone(),
                elapsed,
            },
            histories: self.scorer.histories.store(),
            dynamic: self.dynamic.as_ref().map(Dynamic::store),
        };
        checkpoint::seal(&v3::Run {
            run,
            revisions: self.revisions.clone(),
            instance: Some(self.instance),
            missing_regret: self.missing_regret.clone(),
        })
        .map(Some)
    }

    /// Takes up a checkpoint. This run must be new, and made just as the saved one was.
    ///
    /// A checkpoint doesn't hold the worlds, so it is refused if the environment has drawn others.
    pub fn restore(mut self, saved: &[u8]) -> Result<Self> {
        ensure!(
            self.played() == 0,
            Protocol,
            "only a run that hasn't started can take up a checkpoint"
        );
        let v3::Run { run, revisions, instance, missing_regret } = checkpoint::open(saved)?;
        let v2::Run { agent, environment, totals, histories, dynamic } = run;
        let id = self.agent.ledger.id;
        let migrate = |version, saved: &[u8]| self.environment.migrate(version, saved);
        environment
            .upgraded(self.environment.saved_version(), migrate)
            .and_then(|saved| self.environment.restore(&saved))
            .and_then(|()| self.agent.resume(agent))
            .map_err(checkpoint::unusable)?;
        let due = self.points.iter().take_while(|&&point| point <= self.played());
        // In format 2, the lowest bit says whether the run skipped. Either kind can go on as the other.
        let same = self.agent.ledger.id | 1 == id | 1
            && totals.episodes == self.totals.episodes
            && totals.hindsight.is_some() == self.totals.hindsight.is_some();
        ensure!(
            same && self.played() <= totals.episodes
                && due.eq(totals.curve.iter().map(|point| &point.0)),
            Checkpoint,
            "the checkpoint is of another run"
        );
        let is_due = |curve: &[(u64, f64)]| {
            curve.iter().map(|point| point.0).eq(totals.curve.iter().map(|point| point.0))
        };
        ensure!(
            dynamic.iter().all(|dynamic| is_due(&dynamic.regrets) && is_due(&dynamic.losses)),
            Checkpoint,
            "the checkpoint's curves have different episodes"
        );
        let last_law = dynamic.as_ref().and_then(|dynamic| dynamic.law);
        let last_law = last_law.or(totals.hindsight.as_ref().and_then(|hindsight| hindsight.law));
        self.check_worlds(instance, last_law)?;
        ensure!(
            revisions.is_sorted_by(|a, b| a < b),
            Checkpoint,
            "the checkpoint's revisions are {revisions:?}, but must be in rising order"
        );
        self.revisions = revisions;
        self.missing_regret = missing_regret;
        self.dynamic = dynamic.map(Dynamic::from_stored);
        self.totals = Totals {
            episodes: totals.episodes,
            random: Random::from_words(totals.random)?,
            played_loss: LossTotal { loss: Sum::from_parts(totals.loss), sampled: totals.sampled },
            hindsight: totals.hindsight.map(Hindsight::from_stored),
            curve: totals.curve,
            elapsed: totals.elapsed,
        };
        self.scorer.histories = HistoryScores::from_stored(histories);
        Ok(self)
    }

    /// Checks the saved hash of the instance, and the law of the last episode that was played. An
    /// adaptive environment can't be asked about a past episode.
    fn check_worlds(&mut self, instance: Option<u64>, last_law: Option<u64>) -> Result<()> {
        let mut is_same = instance.is_none_or(|saved| saved == self.instance);
        if let Some((saved, last)) = last_law.zip(self.played().checked_sub(1))
            && !self.environment.is_adaptive()
        {
            is_same &= self.environment.stage(last)?.law.id() == saved;
        }
        ensure!(
            is_same,
            Checkpoint,
            "the checkpoint was saved in other worlds than this environment has drawn"
        );
        Ok(())
    }
}
