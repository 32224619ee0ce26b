//! The calls of a live service.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use advmdp_formats::spelling;
use mdp_core::math::mix;
use mdp_core::{Error, ErrorKind, Random, Result, Stream, ensure, unknown_name};
use preference::Vote;

use super::options::{ArenaOptions, Context, spellings, voter_name};
use super::ticket;
use crate::engine::choice::Request;
use crate::engine::event::{Ballot, Change, Meeting, What};
use crate::engine::knowledge::Knowledge;
use crate::engine::ranking::{Comparison, Ranking};
use crate::store::header::random_bytes;
use crate::store::journal::{Journal, NewArena, Transaction, clock};
use crate::store::tables::{Definition, Issue};

/// Two arms to show.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ask {
    /// What [`Arena::vote`] needs. It can't be guessed, so it can be handed to the voter.
    pub ticket: String,
    /// The arm for the left.
    pub left: String,
    /// The arm for the right.
    pub right: String,
    /// The chance that these two were chosen, on these sides.
    pub probability: f64,
}

/// Chooses pairs to show, and learns from the votes.
///
/// Threads can share one, and processes on one machine can share its file. A call that has returned is
/// on the disk, and one that fails changes nothing. Clones share their connection.
#[derive(Clone, Debug)]
pub struct Arena {
    pub(super) journal: Arc<Journal>,
    pub(super) same_arm: bool,
    expiry: Duration,
}

/// The left arm's share of the win, if there was an answer.
pub(super) fn outcome(vote: Vote<'_>, [left, right]: &[String; 2]) -> Result<Option<f64>> {
    let Vote::Winner(winner) = vote else { return Ok((vote == Vote::Tie).then_some(0.5)) };
    match spelling(winner)? {
        winner if winner != *left && winner != *right => {
            Err(unknown_name("winner", &winner, [left, right]))
        }
        _ if left == right => Ok(Some(0.5)),
        winner => Ok(Some(f64::from(winner == *left))),
    }
}

pub(super) fn vote_in(
    transaction: &mut Transaction,
    voter: Option<&str>,
    ticket: &str,
    vote: Vote<'_>,
) -> Result<()> {
    let voter = voter.map(voter_name).transpose()?;
    let Some(ask) = transaction.find_ask(&ticket.to_ascii_lowercase())? else {
        return Err(Error::new(ErrorKind::UnknownTicket, "this arena never gave out that ticket"));
    };
    let outcome = outcome(vote, &ask.meeting.arms);
    if ask.outcome.is_some() {
        let is_repeat = outcome.is_ok_and(|outcome| outcome == ask.outcome);
        let which = if is_repeat { "this same vote" } else { "another vote" };
        let message = format!("that ticket has had {which}, which stands");
        return Err(Error::new(ErrorKind::AlreadyVoted, message));
    }
    let Some(outcome) = outcome? else { return Ok(()) };
    ensure!(clock() < ask.expires, ExpiredTicket, "that ticket has expired");
    transaction.append(&What::Vote(Ballot { meeting: ask.meeting, outcome, voter }, ask.at), None)
}

pub(super) fn new_arena(options: &ArenaOptions) -> Result<NewArena> {
    let arms = spellings(&options.arms)?;
    let states = options.to_states()?;
    ensure!(arms.len() >= 2, "there is no arena yet, and a new one needs at least 2 `arms`");
    let mut distinct = BTreeSet::new();
    for arm in &arms {
        ensure!(distinct.insert(arm), "the arm `{arm}` is named twice");
    }
    if let Some(flow) = &states.flow {
        flow.check_names(&arms)?;
    }
    Knowledge::new(states.clone()).check_room(&arms)?;
    let seed = match options.seed {
        Some(seed) => seed,
        None => u64::from_le_bytes(random_bytes()?),
    };
    Ok(NewArena { definition: Definition { seed, states }, arms })
}

impl Arena {
    /// Opens the arena in the file at `path`, or makes it there. Any other file is left as it is.
    pub fn open(path: impl AsRef<Path>, options: &ArenaOptions) -> Result<Self> {
        Self::new(Some(path.as_ref()), options).map_err(|error| error.at(path.as_ref().display()))
    }

    /// A new arena that is lost when it is dropped.
    pub fn in_memory(options: &ArenaOptions) -> Result<Self> {
        Self::new(None, options)
    }

    fn new(path: Option<&Path>, options: &ArenaOptions) -> Result<Self> {
        let journal = Journal::open(path, options.timeout, || new_arena(options))?;
        let arena =
            Self { journal: Arc::new(journal), same_arm: options.same_arm, expiry: options.expiry };
        if options.has_states() {
            arena.add_missing_states(&options.to_states()?)?;
        }
        Ok(arena)
    }

    /// Chooses two arms to show.
    pub fn ask(&self, context: &Context) -> Result<Ask> {
        self.journal.write(|transaction| self.ask_in(transaction, context))
    }

    pub(super) fn ask_in(&self, transaction: &mut Transaction, context: &Context) -> Result<Ask> {
        let state = context.state.as_deref().map(spelling).transpose()?;
        let ticket = ticket::new()?;
        let named = context.available.as_deref().map(spellings).transpose()?;
        let seed = mix(self.journal.definition.seed, transaction.last_id() as u64);
        let known = transaction.known()?;
        let state = known.state(state.as_deref())?;
        let plan = known.plan(&Request {
            state: &state,
            step: context.step,
            available: named.as_deref(),
            same_arm: self.same_arm,
        })?;
        let (pair, probability) = plan.draw(&mut Random::new(seed, Stream::Learner));
        let arms = pair.map(|arm| known.overview.arms[arm].clone());

        let lifetime = self.expiry.as_millis().try_into().unwrap_or(i64::MAX);
        let expires = clock().saturating_add(lifetime);
        let issue = Issue { ticket: &ticket, step: plan.step, probability, expires };
        transaction.append(&What::Ask(Meeting { state, arms: arms.clone() }), Some(&issue))?;
        let [left, right] = arms;
        Ok(Ask { ticket, left, right, probability })
    }

    /// Counts the vote for an ask. Votes may come late, in any order and from any process, or never.
    /// One whose ask came before a [change](Self::changes) is forgotten as the others from then were.
    /// [`Vote::NoAnswer`] changes nothing.
    ///
    /// # Errors
    ///
    /// The kind is [`UnknownTicket`](ErrorKind::UnknownTicket), [`AlreadyVoted`](ErrorKind::AlreadyVoted)
    /// or [`ExpiredTicket`](ErrorKind::ExpiredTicket), and [`UnknownName`](ErrorKind::UnknownName) for
    /// a winner that wasn't shown.
    pub fn vote(&self, ticket: &str, vote: Vote<'_>) -> Result<()> {
        self.vote_by(None, ticket, vote)
    }

    /// [`vote`](Self::vote), by a `voter` such as a user's id. One voter among many has a bounded say,
    /// and its votes can be [retracted](Self::retract). A voter who has cast most of the votes counts in
    /// full, and so does a vote with no voter.
    pub fn vote_by(&self, voter: Option<&str>, ticket: &str, vote: Vote<'_>) -> Result<()> {
        self.journal.write(|transaction| vote_in(transaction, voter, ticket, vote))
    }

    /// Counts a vote that wasn't asked for, between any two arms, retired or not.
    pub fn observe(
        &self,
        state: Option<&str>,
        left: &str,
        right: &str,
        vote: Vote<'_>,
    ) -> Result<()> {
        self.observe_by(None, state, left, right, vote)
    }

    /// [`observe`](Self::observe), by a `voter` as in [`vote_by`](Self::vote_by).
    pub fn observe_by(
        &self,
        voter: Option<&str>,
        state: Option<&str>,
        left: &str,
        right: &str,
        vote: Vote<'_>,
    ) -> Result<()> {
        let voter = voter.map(voter_name).transpose()?;
        let state = state.map(spelling).transpose()?;
        let arms = [spelling(left)?, spelling(right)?];
        self.journal.write(|transaction| {
            let known = transaction.known()?;
            let meeting = Meeting { state: known.state(state.as_deref())?, arms };
            for arm in &meeting.arms {
                known.arm(arm)?;
            }
            let Some(outcome) = outcome(vote, &meeting.arms)? else { return Ok(()) };
            transaction.append(&What::Observe(Ballot { meeting, outcome, voter }), None)
        })
    }

    /// Adds an arm, or brings back a retired one with what was learned of it. An arm that is already
    /// in play stays as it is.
    pub fn add(&self, arm: &str) -> Result<()> {
        let name = spelling(arm)?;
        self.journal.write(|transaction| {
            let known = transaction.known()?;
            match known.numbers.get(&name) {
                Some(&arm) if known.is_active(arm) => return Ok(()),
                Some(&arm) => known.check_shares(arm, Some(known.share(arm)), self.same_arm)?,
                None => known.check_room(std::slice::from_ref(&name))?,
            }
            transaction.append(&What::Add(name), None)
        })
    }

    /// Takes an arm out of the asks and the ranking. Its votes still help to compare the others, and
    /// those that are yet to come still count.
    pub fn retire(&self, arm: &str) -> Result<()> {
        let name = spelling(arm)?;
        self.journal.write(|transaction| {
            let known = transaction.known()?;
            let arm = known.arm(&name)?;
            if known.is_active(arm) {
                known.check_shares(arm, None, self.same_arm)?;
                transaction.append(&What::Retire(name), None)?;
            }
            Ok(())
        })
    }

    /// The arms that aren't retired, in the order in which they first joined.
    pub fn arms(&self) -> Result<Vec<String>> {
        self.names(true)
    }

    /// The arms that are retired.
    pub fn retired(&self) -> Result<Vec<String>> {
        self.names(false)
    }

    fn names(&self, active: bool) -> Result<Vec<String>> {
        self.journal.read(|known| {
            let arms = known.overview.arms.iter().enumerate();
            let chosen = arms.filter(|&(arm, _)| known.is_active(arm) == active);
            Ok(chosen.map(|(_, name)| name.clone()).collect())
        })
    }

    /// How the arms stand in `state` now. Votes from before a change count for less, or nothing.
    pub fn ranking(&self, state: Option<&str>) -> Result<Ranking> {
        let state = state.map(spelling).transpose()?;
        self.journal.read(|known| known.ranking(state.as_deref()))
    }

    /// How the arm `one` does against `other` in `state` now. Either may be retired.
    pub fn compare(&self, one: &str, other: &str, state: Option<&str>) -> Result<Comparison> {
        let state = state.map(spelling).transpose()?;
        let [one, other] = [spelling(one)?, spelling(other)?];
        self.journal.read(|known| known.compare([&one, &other], state.as_deref()))
    }

    /// The changes of preferences that it has noticed, up to the latest 1,000, oldest first. Those within
    /// warm starts come before the rest.
    pub fn changes(&self) -> Result<Vec<Change>> {
        self.journal.read(|known| Ok(known.changes()))
    }

    /// Closes the file, which the next call opens again.
    ///
    /// Call it in a forked child that may stay idle. Until its first call, the child shares its
    /// parent's descriptor, and so would keep the arena locked if the parent died in a call.
    pub fn disconnect(&self) {
        self.journal.disconnect();
    }
}
