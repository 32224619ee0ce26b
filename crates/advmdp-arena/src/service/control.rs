//! The calls that steer an arena: its states, its arms' shares, and which votes count.

use std::time::SystemTime;

use advmdp_formats::spelling;
use mdp_core::{Result, ensure};

use super::arena::Arena;
use super::options::voter_name;
use crate::engine::event::{Revision, Selection, What, milliseconds};
use crate::engine::shares::Share;
use crate::engine::states::States;

/// Which votes to [retract](Arena::retract): those that meet all the conditions that are given.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Votes(Selection);

impl Votes {
    /// No condition yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Those of this voter.
    pub fn voter(self, voter: &str) -> Self {
        Self(Selection { voter: Some(voter.to_owned()), ..self.0 })
    }

    /// Those that came in at this time or later, to the millisecond. A log's votes go by its dates.
    pub fn since(self, time: SystemTime) -> Self {
        Self(Selection { since: Some(milliseconds(time)), ..self.0 })
    }

    /// Those that came in before this time.
    pub fn until(self, time: SystemTime) -> Self {
        Self(Selection { until: Some(milliseconds(time)), ..self.0 })
    }
}

impl Arena {
    /// Adds a segment, which starts from what the others have in common. If the arena's states are
    /// [all pooled](crate::ArenaOptions::pool_all), it joins them. A state that is already there stays
    /// as it is.
    pub fn add_state(&self, state: &str) -> Result<()> {
        let state = spelling(state)?;
        self.journal.write(|transaction| {
            let known = transaction.known()?;
            let pools = &known.states.pools;
            if pools.contains_key(&state) {
                return Ok(());
            }
            let pooled_with = pools.keys().nth(1).filter(|_| known.is_one_pool()).cloned();
            let addition = What::AddState { state, pooled_with };
            known.check_room_for_states(std::slice::from_ref(&addition))?;
            transaction.append(&addition, None)
        })
    }

    /// Adds those of the `wanted` states that the arena lacks. It only reads if there are none.
    pub(super) fn add_missing_states(&self, wanted: &States) -> Result<()> {
        if self.journal.read(|known| known.states.additions(wanted))?.is_empty() {
            return Ok(());
        }
        self.journal.write(|transaction| {
            let known = transaction.known()?;
            let additions = known.states.additions(wanted)?;
            known.check_room_for_states(&additions)?;
            additions.iter().try_for_each(|addition| transaction.append(addition, None))
        })
    }

    /// The states, sorted by name.
    pub fn states(&self) -> Result<Vec<String>> {
        self.journal.read(|known| Ok(known.states.pools.keys().cloned().collect()))
    }

    /// Bounds the chance that an ask shows `arm`, in every state, in place of its earlier bounds. The
    /// least share is waived while the arm is retired or unavailable.
    ///
    /// # Errors
    ///
    /// An ask shows two arms, so it is an error if the least shares would add up to more than 2, or the
    /// most to less. So is an ask, or retiring an arm, that leaves too few arms for the most shares.
    pub fn set_share(&self, arm: &str, share: Share) -> Result<()> {
        let name = spelling(arm)?;
        share.check()?;
        self.journal.write(|transaction| {
            let known = transaction.known()?;
            let arm = known.arm(&name)?;
            if known.share(arm) == share {
                return Ok(());
            }
            known.check_shares(arm, Some(share), self.same_arm)?;
            transaction.append(&What::Share(name, share), None)
        })
    }

    /// The arms whose shares are bounded, with their bounds.
    pub fn shares(&self) -> Result<Vec<(String, Share)>> {
        self.journal.read(|known| {
            let shares = known.overview.shares.iter();
            Ok(shares.map(|(&arm, &share)| (known.overview.arms[arm].clone(), share)).collect())
        })
    }

    /// Takes back these `votes` among those so far, and returns how many that were. The arena is then
    /// as if they had never come, but they stay in the file, and can be [reinstated](Self::reinstate).
    ///
    /// Each process's next call reads all the events again.
    pub fn retract(&self, votes: &Votes) -> Result<u64> {
        ensure!(
            votes.0 != Selection::default(),
            "say which votes to retract, by `voter`, `since` or `until`"
        );
        self.revise(Revision::Retract, votes)
    }

    /// Lets these `votes` count again if they were retracted, and returns how many that were. With no
    /// condition, it reinstates them all.
    pub fn reinstate(&self, votes: &Votes) -> Result<u64> {
        self.revise(Revision::Reinstate, votes)
    }

    fn revise(&self, revision: Revision, Votes(selection): &Votes) -> Result<u64> {
        if let Some((since, until)) = selection.since.zip(selection.until) {
            ensure!(since <= until, "`since` is {} ms after `until`", since - until);
        }
        let voter = selection.voter.as_deref().map(voter_name).transpose()?;
        let selection = Selection { voter, ..*selection };
        let votes = self.journal.write(|transaction| transaction.revise(revision, selection))?;
        Ok(votes.round() as u64)
    }
}
