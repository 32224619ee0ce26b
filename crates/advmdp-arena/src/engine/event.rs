//! What can happen to an arena. Everything that it knows follows from its events, in their order.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::shares::Share;

/// A change of preferences that an arena has noticed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// When the pair was shown whose vote revealed it.
    pub time: SystemTime,
    /// The state of that vote.
    pub state: String,
    /// The arm that has moved against the rest.
    pub arm: String,
    /// The arm that may have moved the other way instead. Two arms that mostly meet each other are both
    /// named, until their votes against the rest tell them apart.
    pub other: Option<String>,
    /// The share of the `votes` that `arm` would have won before the change, with a tie as half.
    pub before: f64,
    /// The share that it did win.
    pub after: f64,
    /// The number of its votes that revealed the change.
    pub votes: u64,
    /// Whether the change is common to all segments.
    pub is_common: bool,
}

/// When an event happened.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Moment {
    /// Its place among the events. Only this says which of two came first.
    pub(crate) id: i64,
    /// Milliseconds since 1970, by a clock that may have been wrong.
    pub(crate) time: i64,
}

impl Moment {
    pub(crate) fn system_time(self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_millis(self.time.clamp(0, 1 << 47) as u64)
    }
}

/// `time` in milliseconds since 1970.
pub(crate) fn milliseconds(time: SystemTime) -> i64 {
    let elapsed = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    elapsed.as_millis().try_into().unwrap_or(i64::MAX)
}

/// One row of the `events` table.
#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub(crate) at: Moment,
    pub(crate) what: What,
}

#[derive(Clone, Debug)]
pub(crate) enum What {
    /// An arm joins, or comes back.
    Add(String),
    Retire(String),
    /// A state joins, and may be pooled with an earlier one.
    AddState {
        state: String,
        pooled_with: Option<String>,
    },
    Share(String, Share),
    Ask(Meeting),
    /// A vote, which judges the arms as they were at its ask.
    Vote(Ballot, Moment),
    /// A vote that wasn't asked for.
    Observe(Ballot),
    /// Earlier votes are retracted, or reinstated. All that is known must then be learned again.
    Revise(Revision, Selection),
    /// The duels of a log. They raise no alarm.
    History(History),
    /// A change within a log, which the weights of its history already allow for.
    ChangeInLog(Change),
    /// The history of a warm start is complete.
    EndOfLog,
}

/// The duels of one pair in a log.
#[derive(Clone, Debug)]
pub(crate) struct History {
    pub(crate) meeting: Meeting,
    pub(crate) score: Score,
    /// Whether the first arm was on the left. If not, the log doesn't say which was.
    pub(crate) has_sides: bool,
    pub(crate) voter: Option<String>,
}

/// One vote.
#[derive(Clone, Debug)]
pub(crate) struct Ballot {
    pub(crate) meeting: Meeting,
    /// The left arm's share of the win.
    pub(crate) outcome: f64,
    pub(crate) voter: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Revision {
    Retract,
    Reinstate,
}

/// The votes that meet all the conditions that are given. Times are in milliseconds since 1970.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Selection {
    pub(crate) voter: Option<String>,
    pub(crate) since: Option<i64>,
    /// The first time that is not included.
    pub(crate) until: Option<i64>,
}

/// Two arms in a state.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Meeting {
    pub(crate) state: String,
    pub(crate) arms: [String; 2],
}

/// How some duels went.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Score {
    pub(crate) duels: f64,
    /// The left arm's wins, with a tie as half.
    pub(crate) wins: f64,
}

impl Score {
    pub(crate) fn add(&mut self, more: Self) {
        self.duels += more.duels;
        self.wins += more.wins;
    }
}
