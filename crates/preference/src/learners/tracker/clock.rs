//! When to plan again.

use mdp_core::{Result, ensure, limits};

use crate::learners::v1;

/// A plan lasts until the episodes or the asks have grown by one part in this many. With many arms a
/// plan is costly, and each vote says less, so there are fewer.
fn parts(arms: usize) -> f64 {
    (4000.0 / arms as f64).clamp(30.0, 100.0)
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clock {
    /// The steps that played something other than the favourite, or tried out a move.
    pub(super) asks: u64,
    /// The alarms in all states, and the episode of the last.
    pub(super) alarms: u64,
    pub(super) last_alarm: u64,
    /// The plan is held until `earliest`, and then until either count is due.
    earliest: u64,
    episodes_due: u64,
    asks_due: u64,
}

impl Clock {
    #[inline(always)]
    pub(super) fn is_due(&self, number: u64) -> bool {
        (number >= self.episodes_due || self.asks >= self.asks_due) && number >= self.earliest
    }

    pub(super) fn alarm(&mut self, number: u64) {
        self.alarms += 1;
        (self.last_alarm, self.episodes_due) = (self.last_alarm.max(number), 0);
    }

    /// Starts a plan at the episode numbered `number`, and returns the most episodes that it will have.
    /// With many alarms for its `pools`, what is known is younger than the run, so plans are shorter.
    pub(super) fn start(&mut self, number: u64, arms: usize, pools: usize, shortest: u64) -> u64 {
        let parts = parts(arms) * (1.0 + self.alarms as f64 / pools as f64);
        let length = shortest.max(1 + (number as f64 / parts) as u64);
        (self.earliest, self.episodes_due) = (number + shortest, number + length);
        self.asks_due = self.asks + 1 + (self.asks as f64 / parts) as u64;
        length
    }

    pub(super) fn store(self) -> v1::TrackerClock {
        let Self { asks, alarms, last_alarm, earliest, episodes_due, asks_due } = self;
        v1::TrackerClock { asks, alarms, last_alarm, earliest, episodes_due, asks_due }
    }

    pub(super) fn from_stored(stored: v1::TrackerClock) -> Result<Self> {
        let v1::TrackerClock { asks, alarms, last_alarm, earliest, episodes_due, asks_due } =
            stored;
        ensure!(
            asks.max(alarms) <= 1000 * limits::EPISODES,
            Checkpoint,
            "the saved counts can't be right"
        );
        Ok(Self { asks, alarms, last_alarm, earliest, episodes_due, asks_due })
    }
}
