//! What can happen to an arena. Everything that it knows follows from its events, in their order.

/// One row of the `events` table. Times are in milliseconds since 1970.
#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub(crate) time: i64,
    pub(crate) what: What,
}

#[derive(Clone, Debug)]
pub(crate) enum What {
    /// An arm joins, or comes back.
    Add(String),
    Retire(String),
    Ask(Meeting),
    /// A vote for an ask, with the left arm's share of the win. Its time is the ask's, since it judges
    /// the arms as they were then.
    Vote(Meeting, f64),
    /// A vote that wasn't asked for.
    Observe(Meeting, f64),
    /// The duels of a log, and the left arm's wins in them. Their order is lost, so they raise no alarm.
    History(Meeting, [f64; 2]),
}

/// Two arms in a state.
#[derive(Clone, Debug)]
pub(crate) struct Meeting {
    pub(crate) state: String,
    pub(crate) arms: [String; 2],
}
