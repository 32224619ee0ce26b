//! When to plan again.

use mdp_core::kit::Cadence;
use mdp_core::{Result, limits};

use crate::learners::v1;

/// A plan lasts until the episodes or the asks have grown by this share. With many arms a plan is
/// costly, and each vote says less, so there are fewer.
fn growth(arms: usize) -> f64 {
    (arms as f64 / 4000.0).clamp(0.01, 1.0 / 30.0)
}

/// The episodes that the first plan after an alarm may last.
const SHORTEST_AFTER_ALARM: u64 = 50;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clock {
    /// The steps that played something other than the favourite, or tried out a move.
    pub(super) asks: u64,
    /// The alarms in all states, and the episode of the last.
    pub(super) alarms: u64,
    pub(super) last_alarm: u64,
    /// The plan is held until `earliest`, and then until either count is due.
    earliest: Cadence,
    by_episodes: Cadence,
    by_asks: Cadence,
}

impl Clock {
    #[inline(always)]
    pub(super) fn is_due(&self, number: u64) -> bool {
        number >= self.due()
    }

    /// The episode at which a plan is due, if nothing is asked before it.
    #[inline(always)]
    pub(super) fn due(&self) -> u64 {
        let by_counts = if self.by_asks.is_due(self.asks) { 0 } else { self.by_episodes.due() };
        by_counts.max(self.earliest.due())
    }

    pub(super) fn alarm(&mut self, number: u64) {
        self.alarms += 1;
        self.last_alarm = self.last_alarm.max(number);
        self.by_episodes.expire();
    }

    /// Starts a plan at the episode numbered `number`, and returns the most episodes that it will have.
    /// With many alarms for its `pools`, what is known is younger than the run, so plans are shorter.
    pub(super) fn start(&mut self, number: u64, arms: usize, pools: usize, shortest: u64) -> u64 {
        let growth = growth(arms) / (1.0 + self.alarms as f64 / pools as f64);
        self.earliest.hold(number, shortest);
        self.by_asks.hold_for_growth(self.asks, growth, u64::MAX);
        // After an alarm there is much to learn, and one plan asks only for a few duels.
        let calm = number.saturating_sub(self.last_alarm);
        let most = if self.alarms > 0 { SHORTEST_AFTER_ALARM + calm / 4 } else { u64::MAX };
        self.by_episodes.hold_for_growth(number, growth, most).max(shortest)
    }

    pub(super) fn store(self) -> v1::TrackerClock {
        v1::TrackerClock {
            asks: self.asks,
            alarms: self.alarms,
            last_alarm: self.last_alarm,
            earliest: self.earliest.due(),
            episodes_due: self.by_episodes.due(),
            asks_due: self.by_asks.due(),
        }
    }

    pub(super) fn from_stored(stored: v1::TrackerClock) -> Result<Self> {
        let v1::TrackerClock { asks, alarms, last_alarm, earliest, episodes_due, asks_due } =
            stored;
        check_count("asks", asks)?;
        check_count("alarms", alarms)?;
        Ok(Self {
            asks,
            alarms,
            last_alarm,
            earliest: Cadence::due_at(earliest),
            by_episodes: Cadence::due_at(episodes_due),
            by_asks: Cadence::due_at(asks_due),
        })
    }
}

/// Refuses a saved `count` of `what` that no run could reach, and that could overflow.
pub(super) fn check_count(what: &str, count: u64) -> Result<()> {
    limits::check(&format!("saved {what}"), count as f64, 1000 * limits::EPISODES as usize)
}
