//! What is known of the states that share their votes.

use mdp_core::checkpoint::{decode, encode};
use mdp_core::{Result, ensure};
use preference::{
    AlarmRule, Arm, Borrowed, Pair, Posterior, PreferenceModel, SharedStrengths, Side, StoredModel,
    Summary,
};
use serde::{Deserialize, Serialize};

use super::alarm::{Inquiry, KEPT};
use super::allowed::Planned;
use super::event::{Moment, Score};
use super::runs::{Run, Runs};

/// The threshold is above `tracker`'s, because every vote here is between different arms, and so is
/// another chance of a false alarm.
const ALARM_THRESHOLD: f64 = 36.0;
/// The scale of the pairs' own parts is left to the votes. Planning for the best single arm already has
/// its rivals meet the whole field.
const LEAST_OWN_SPREAD: f64 = 0.0;
/// A segment tells the others of its votes again when they have grown by this factor.
const SHARING_GROWTH: f64 = 1.1;

/// How often one arm has met the others.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Counts {
    pub(crate) asks: f64,
    /// The votes for those asks.
    pub(crate) answers: f64,
    /// All its votes, asked for or not.
    pub(crate) votes: f64,
}

/// The posterior of the active arms. No event depends on it.
#[derive(Clone, Debug)]
pub(super) struct Cached {
    pub(super) posterior: Posterior,
    pub(super) planned: Option<Planned>,
    votes_since: usize,
    /// The summaries that the segments had shared by then.
    summaries: u64,
}

/// A segment's dealings with the others.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Sharing {
    handed_in: Summary,
    /// The duels after which it hands in another.
    due: f64,
    /// The arms that have changed here alone.
    changed: Vec<Arm>,
}

#[derive(Clone, Debug)]
pub(crate) struct Pool {
    pub(crate) model: PreferenceModel,
    pub(crate) asks: u64,
    /// The counts of each arm.
    pub(crate) counts: Vec<Counts>,
    /// The runs of each arm.
    pub(super) runs: Vec<Runs>,
    pub(super) inquiry: Option<Inquiry>,
    sharing: Sharing,
    /// The id of the last event that changed it.
    pub(crate) changed_at: i64,
    /// The votes until the model is next fitted, for its alarms.
    until_fit: u64,
    cached: Option<Cached>,
}

#[derive(Serialize, Deserialize)]
struct StoredPool {
    model: StoredModel,
    asks: u64,
    counts: Vec<Counts>,
    runs: Vec<Runs>,
    inquiry: Option<Inquiry>,
    sharing: Sharing,
    until_fit: u64,
}

/// What a vote showed.
pub(super) struct Learned {
    /// The vote, as the left arm had it.
    pub(super) run: Run,
    pub(super) is_alarm: bool,
}

fn as_pair([left, right]: [usize; 2]) -> Pair {
    Pair { left: Arm::new(left), right: Arm::new(right) }
}

impl Pool {
    pub(super) fn new(arms: usize, changed_at: i64) -> Result<Self> {
        Ok(Self {
            model: PreferenceModel::new(arms)?
                .with_least_own_spread(LEAST_OWN_SPREAD)
                .with_alarm_rule(AlarmRule { threshold: ALARM_THRESHOLD, ..AlarmRule::default() }),
            asks: 0,
            counts: vec![Counts::default(); arms],
            runs: vec![Runs::default(); arms],
            inquiry: None,
            sharing: Sharing::default(),
            changed_at,
            until_fit: 0,
            cached: None,
        })
    }

    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        encode(&StoredPool {
            model: self.model.store(),
            asks: self.asks,
            counts: self.counts.clone(),
            runs: self.runs.clone(),
            inquiry: self.inquiry.clone(),
            sharing: self.sharing.clone(),
            until_fit: self.until_fit,
        })
    }

    pub(crate) fn from_bytes(bytes: &[u8], arms: usize, changed_at: i64) -> Result<Self> {
        let StoredPool { model, asks, counts, runs, inquiry, sharing, until_fit } = decode(bytes)?;
        ensure!(counts.len() == arms, "a pool has {} arms, and the arena {arms}", counts.len());
        let mut pool = Self {
            asks,
            counts,
            runs,
            inquiry,
            sharing,
            until_fit,
            ..Self::new(arms, changed_at)?
        };
        pool.model.restore(model)?;
        Ok(pool)
    }

    /// Adds arms until there are `arms`.
    pub(super) fn grow(&mut self, arms: usize, changed_at: i64) -> Result<()> {
        self.model.add_arms(arms - self.counts.len())?;
        self.counts.resize(arms, Counts::default());
        self.runs.resize(arms, Runs::default());
        self.changed_at = changed_at;
        Ok(())
    }

    /// Adds `more` to the counts of both arms, unless they are the same.
    pub(super) fn count(&mut self, pair: [usize; 2], more: Counts) {
        if pair[0] == pair[1] {
            return;
        }
        for arm in pair {
            self.counts[arm].asks += more.asks;
            self.counts[arm].answers += more.answers;
            self.counts[arm].votes += more.votes;
        }
    }

    pub(super) fn has_votes(&self, arm: usize) -> bool {
        self.counts.get(arm).is_some_and(|counts| counts.votes > 0.0)
    }

    /// Learns from the duels of a log.
    pub(super) fn learn_history(
        &mut self,
        pair: [usize; 2],
        score: Score,
        has_sides: bool,
    ) -> Result<()> {
        let side = if has_sides { Side::Left } else { Side::Unknown };
        self.until_fit = 0;
        self.cached = None;
        self.model.add_duels(as_pair(pair), side, score.wins, score.duels - score.wins)
    }

    /// Learns from a vote that was asked for before a change, which leaves it this `weight`.
    pub(super) fn learn_late(&mut self, pair: [usize; 2], outcome: f64, weight: f64) -> Result<()> {
        self.age_posterior();
        self.model.add_duels(as_pair(pair), Side::Left, weight * outcome, weight * (1.0 - outcome))
    }

    /// Learns from a vote on a pair that was `shown` then.
    pub(super) fn learn(
        &mut self,
        pair: [usize; 2],
        outcome: f64,
        shown: Moment,
    ) -> Result<Learned> {
        // The fits that alarms compare with follow from the events alone, so that every process
        // sees the same alarms. Their spacing keeps the cost of a vote from growing with the arms.
        if self.until_fit == 0 {
            self.model.fit();
            let shortest = (self.model.arms() * self.model.arms() / 256) as u64;
            let by_votes = 1 + (self.model.duels() / 100.0) as u64;
            self.until_fit = by_votes.clamp(shortest, 1000 + shortest);
        }
        self.until_fit -= 1;
        self.age_posterior();
        let expected = self.model.forecast(as_pair(pair))?;
        let run = Run { start: shown, votes: 1.0, wins: outcome, expected };
        self.runs[pair[0]].add(run);
        self.runs[pair[1]].add(run.opposite());
        Ok(Learned { run, is_alarm: self.model.notice(as_pair(pair), outcome)? })
    }

    /// Forgets the votes of the `suspects` of the change that the vote `raised` has revealed.
    pub(super) fn forget(&mut self, suspects: &[usize], raised: i64) -> Result<()> {
        if self.model.duels() == 0.0 {
            return Ok(());
        }
        let row = |&suspect: &usize| {
            (0..self.counts.len()).map(|arm| self.expected([suspect, arm])).collect::<Result<_>>()
        };
        let expected = suspects.iter().map(row).collect::<Result<_>>()?;
        self.inquiry = Some(Inquiry { raised, expected });
        self.model.forget_arms(&Vec::from_iter(suspects.iter().copied().map(Arm::new)), KEPT)?;
        self.runs.fill(Runs::default());
        self.sharing.due = -1.0;
        self.changed_at = raised;
        self.until_fit = 0;
        self.cached = None;
        Ok(())
    }

    /// Notes that these arms have changed here and not in the other segments.
    pub(super) fn set_apart(&mut self, arms: &[usize]) {
        let changed = &mut self.sharing.changed;
        changed.extend(arms.iter().copied().map(Arm::new));
        changed.sort_unstable();
        changed.dedup();
    }

    /// Counts some of the votes that revealed a change again, as duels of `pair` in which the first arm
    /// wins with this `chance`.
    pub(super) fn recall(&mut self, pair: [usize; 2], chance: f64, duels: f64) -> Result<()> {
        self.model.add_duels(as_pair(pair), Side::Unknown, duels * chance, duels * (1.0 - chance))
    }

    /// The last fit's chance that the first arm of `pair` wins, on a side that is drawn at random.
    pub(super) fn expected(&self, [one, other]: [usize; 2]) -> Result<f64> {
        let on_left = |pair| self.model.forecast(as_pair(pair));
        Ok(on_left([one, other])?.midpoint(1.0 - on_left([other, one])?))
    }

    /// Tells the other segments of its votes, if they have grown enough. `id` is the event's.
    pub(super) fn share_if_due(&mut self, shared: &mut SharedStrengths, id: i64) {
        let duels = self.model.duels();
        if duels > self.sharing.due {
            self.model.fit();
            shared.update(&mut self.sharing.handed_in, self.model.summary());
            // An update takes the cube of the arms, so with many it waits for more votes.
            let arms = self.model.arms() as f64;
            self.sharing.due = SHARING_GROWTH * duels + arms * arms / 16.0;
            self.changed_at = id;
        }
    }

    fn age_posterior(&mut self) {
        if let Some(cached) = &mut self.cached {
            cached.votes_since += 1;
        }
    }

    pub(super) fn forget_posterior(&mut self) {
        self.cached = None;
    }

    /// The posterior of the rising arms `among`.
    pub(super) fn fit(
        &self,
        among: &[usize],
        shared: Option<&SharedStrengths>,
    ) -> Result<Posterior> {
        match self.borrowed(shared) {
            Some(borrowed) => self.model.fit_borrowing(among, &borrowed),
            None => Ok(self.model.fit_among(among)),
        }
    }

    pub(super) fn borrowed(&self, shared: Option<&SharedStrengths>) -> Option<Borrowed> {
        let Sharing { handed_in, changed, .. } = &self.sharing;
        shared.map(|shared| shared.lend(handed_in, self.model.arms(), changed))
    }

    /// The posterior of the `active` arms, which lacks at most `lag` of the latest votes and summaries.
    pub(super) fn posterior(
        &mut self,
        active: &[usize],
        shared: Option<&SharedStrengths>,
        lag: usize,
    ) -> Result<&mut Cached> {
        let summaries = shared.map_or(0, SharedStrengths::summaries);
        let is_fresh = |cached: &Cached| {
            cached.votes_since <= lag && summaries - cached.summaries <= lag as u64 / 16
        };
        let cached = match self.cached.take().filter(is_fresh) {
            Some(cached) => cached,
            None => Cached {
                posterior: self.fit(active, shared)?,
                planned: None,
                votes_since: 0,
                summaries,
            },
        };
        Ok(self.cached.insert(cached))
    }
}
