//! What an arena knows after some events.

use std::collections::{BTreeMap, HashMap, VecDeque};

use mdp_core::math::check_unit;
use mdp_core::{Error, Result, Setting, ensure, limits, unknown_name};
use preference::{PreferenceModel, SharedStrengths};
use serde::{Deserialize, Serialize};

use super::alarm::{Alarm, Counted};
use super::event::{Ballot, Change, Event, History, Meeting, Moment, Score, What};
use super::pool::{Counts, Pool};
use super::runs::Runs;
use super::shares::{Share, check_together, fewest_shown};
use super::states::States;
use super::trials::Trials;
use super::voters::Voters;

/// What is known over all pools.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Overview {
    /// Every arm that there has been.
    pub(crate) arms: Vec<String>,
    /// The rising numbers of those that aren't retired.
    pub(crate) active: Vec<usize>,
    /// The id of the event at which the newest arm first joined.
    joined_at: i64,
    pub(crate) asks: u64,
    pub(crate) alarms: u64,
    pub(crate) asks_at_last_alarm: u64,
    pub(crate) latest_alarms: VecDeque<Alarm>,
    /// The changes within warm starts, oldest first.
    pub(super) changes_in_logs: Vec<Change>,
    pub(super) trials: Trials,
    /// The runs of each arm over all segments.
    pub(super) runs: Vec<Runs>,
    /// The pool of each state that has joined since the arena was made.
    added_states: BTreeMap<String, usize>,
    /// The arms that have bounds on their share of the asks.
    pub(crate) shares: BTreeMap<usize, Share>,
    pub(crate) voters: Voters,
    /// What the segments have in common.
    pub(super) shared: SharedStrengths,
}

#[derive(Clone, Debug)]
pub(crate) struct Knowledge {
    pub(crate) states: States,
    /// The state of a call that names none. States that join later don't change it.
    implied_state: Option<String>,
    pool_count: usize,
    pub(crate) overview: Overview,
    pub(crate) numbers: HashMap<String, usize>,
    /// They lack the newest arms until [`fit_new_arms`](Self::fit_new_arms).
    pub(crate) pools: Vec<Pool>,
    /// The flow's layers, once they have been needed for these arms.
    pub(crate) layers: Option<Setting>,
}

impl Knowledge {
    pub(crate) fn new(states: States) -> Self {
        Self::resume(states, Overview::default(), Vec::new())
    }

    /// What is known of an arena that was made with `states`.
    pub(crate) fn resume(mut states: States, overview: Overview, pools: Vec<Pool>) -> Self {
        let numbers = overview.arms.iter().cloned().zip(0..).collect();
        let implied_state = states.implied().cloned();
        states.pools.extend(overview.added_states.clone());
        let pool_count = states.pool_count();
        Self { states, implied_state, pool_count, overview, numbers, pools, layers: None }
    }

    /// The state that a call means by `name`.
    pub(crate) fn state(&self, name: Option<&str>) -> Result<String> {
        let several = || {
            let count = self.states.pools.len();
            Error::invalid(format!("the arena has {count} states; say which is meant with `state`"))
        };
        let name = name.or(self.implied_state.as_deref()).ok_or_else(several)?;
        self.states.pool(name).map(|_| name.to_owned())
    }

    /// Whether all the states share their votes.
    pub(crate) fn is_one_pool(&self) -> bool {
        self.pool_count == 1
    }

    /// Whether there are several pools that may be alike. The steps of a flow aren't taken to be.
    pub(super) fn has_segments(&self) -> bool {
        self.pool_count > 1 && self.states.flow.is_none()
    }

    pub(crate) fn share(&self, arm: usize) -> Share {
        self.overview.shares.get(&arm).copied().unwrap_or_default()
    }

    /// Checks that the shares can hold once `arm` has this `share`, or with none is retired.
    pub(crate) fn check_shares(
        &self,
        arm: usize,
        share: Option<Share>,
        same_arm: bool,
    ) -> Result<()> {
        let others = self.overview.active.iter().filter(|&&other| other != arm);
        let shares = Vec::from_iter(others.map(|&other| self.share(other)).chain(share));
        // With fewer arms there are no asks to share.
        if shares.len() < fewest_shown(same_arm) {
            Ok(())
        } else {
            check_together(&shares, same_arm)
        }
    }

    pub(crate) fn arm(&self, name: &str) -> Result<usize> {
        let unknown = || unknown_name("arm", name, &self.overview.arms);
        self.numbers.get(name).copied().ok_or_else(unknown)
    }

    pub(crate) fn is_active(&self, arm: usize) -> bool {
        self.overview.active.binary_search(&arm).is_ok()
    }

    /// Checks that there is room for so many more `arms` and `pools`.
    fn check_size(&self, arms: usize, pools: usize) -> Result<()> {
        self.states.check()?;
        let arms = (self.overview.arms.len() + arms) as f64;
        limits::check("arms, retired ones included", arms, PreferenceModel::ARMS)?;
        let pairs = arms * arms * (self.pool_count + pools) as f64;
        limits::check("pairs of arms over all states", pairs, limits::PAIRS)
    }

    /// Checks that the states of these events can join.
    pub(crate) fn check_room_for_states(&self, additions: &[What]) -> Result<()> {
        self.states.check_room(additions.len())?;
        let is_apart = |what: &&What| matches!(what, What::AddState { pooled_with: None, .. });
        self.check_size(0, additions.iter().filter(is_apart).count())
    }

    /// Checks that arms with these names, none of them known, can join.
    pub(crate) fn check_room(&self, names: &[String]) -> Result<()> {
        self.check_size(names.len(), 0)?;
        ensure!(
            names.iter().all(|name| name != "*"),
            "`*` stands for any arm, so no arm can be called that"
        );
        if let Some(flow) = &self.states.flow {
            flow.setting(&[&self.overview.arms, names].concat())?;
        }
        Ok(())
    }

    /// Gives the pools the arms that have joined. It is put off until they are used, so that any
    /// number of arms costs one fit. No vote comes in between, so the result is the same.
    pub(crate) fn fit_new_arms(&mut self) -> Result<()> {
        let arms = self.overview.arms.len();
        let joined_at = self.overview.joined_at;
        match self.pools.first() {
            None => {
                self.check_size(0, 0)?;
                self.pools = vec![Pool::new(arms, joined_at)?; self.pool_count];
            }
            Some(first) if first.counts.len() < arms => {
                self.pools.iter_mut().try_for_each(|pool| pool.grow(arms, joined_at))?;
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// Takes in the next event. An error means that the file is damaged.
    pub(crate) fn apply(&mut self, event: &Event) -> Result<()> {
        let none = Counts::default();
        match &event.what {
            What::Add(name) => self.add(name, event.at.id)?,
            What::Retire(name) => {
                let retired = self.arm(name)?;
                self.overview.active.retain(|&arm| arm != retired);
                self.pools.iter_mut().for_each(Pool::forget_posterior);
            }
            What::AddState { state, pooled_with } => {
                self.add_state(state, pooled_with.as_deref(), event.at.id)?;
            }
            What::Share(name, share) => {
                share.check()?;
                let arm = self.arm(name)?;
                self.overview.shares.insert(arm, *share);
                self.overview.shares.retain(|_, share| *share != Share::new());
            }
            // The votes that are retracted are never read.
            What::Revise(..) => {}
            What::Ask(meeting) => {
                let (pool, _) = self.count(event, meeting, Counts { asks: 1.0, ..none })?;
                self.pools[pool].asks += 1;
                self.overview.asks += 1;
            }
            What::Vote(ballot, asked) => {
                self.vote(event, ballot, *asked, Counts { answers: 1.0, votes: 1.0, ..none })?;
            }
            What::Observe(ballot) => {
                self.vote(event, ballot, event.at, Counts { votes: 1.0, ..none })?;
            }
            What::History(History { meeting, score, has_sides, .. }) => {
                let Score { duels, wins } = *score;
                ensure!([0.0, wins, duels, 1e19].is_sorted(), "{wins} of {duels} duels were won");
                let (pool, pair) = self.count(event, meeting, Counts { votes: duels, ..none })?;
                ensure!(pair[0] != pair[1], "the arm `{}` meets itself", meeting.arms[0]);
                self.pools[pool].learn_history(pair, *score, *has_sides)?;
            }
            What::ChangeInLog(change) => self.note_change_in_log(change),
            What::EndOfLog => {
                for &arm in &self.overview.active {
                    if !self.pools.iter().any(|pool| pool.has_votes(arm)) {
                        self.overview.trials.start(arm);
                    }
                }
                self.share_all(event.at.id);
            }
        }
        Ok(())
    }

    /// Has each segment tell the others of its votes, unless it has done so lately. `id` is the event's.
    pub(super) fn share_all(&mut self, id: i64) {
        if self.has_segments() {
            self.pools.iter_mut().for_each(|pool| pool.share_if_due(&mut self.overview.shared, id));
        }
    }

    /// The pool at `place`, and what it can borrow from the others.
    pub(super) fn pool(&mut self, place: usize) -> (&mut Pool, Option<&SharedStrengths>) {
        let shared = self.has_segments().then_some(&self.overview.shared);
        (&mut self.pools[place], shared)
    }

    fn add(&mut self, name: &str, id: i64) -> Result<()> {
        if !self.numbers.contains_key(name) {
            if self.pools.iter().any(|pool| pool.model.duels() > 0.0) {
                self.overview.trials.start(self.overview.arms.len());
            }
            self.numbers.insert(name.to_owned(), self.overview.arms.len());
            self.overview.arms.push(name.to_owned());
            self.overview.runs.push(Runs::default());
            self.overview.joined_at = id;
            self.layers = None;
        }
        let arm = self.arm(name)?;
        if let Err(place) = self.overview.active.binary_search(&arm) {
            self.overview.active.insert(place, arm);
        }
        self.pools.iter_mut().for_each(Pool::forget_posterior);
        Ok(())
    }

    /// Counts a meeting, and returns the numbers of its pool and its arms.
    fn count(
        &mut self,
        event: &Event,
        meeting: &Meeting,
        more: Counts,
    ) -> Result<(usize, [usize; 2])> {
        let pair = [self.arm(&meeting.arms[0])?, self.arm(&meeting.arms[1])?];
        let pool = self.states.pool(&meeting.state)?;
        self.fit_new_arms()?;
        self.pools[pool].count(pair, more);
        if pair[0] != pair[1] {
            self.overview.trials.count(pair, more.votes);
        }
        self.pools[pool].changed_at = event.at.id;
        Ok((pool, pair))
    }

    fn add_state(&mut self, name: &str, pooled_with: Option<&str>, id: i64) -> Result<()> {
        ensure!(!self.states.pools.contains_key(name), "the state `{name}` joins twice");
        self.fit_new_arms()?;
        let pool = pooled_with.map_or(Ok(self.pool_count), |other| self.states.pool(other))?;
        if pool == self.pool_count {
            self.pools.push(Pool::new(self.overview.arms.len(), id)?);
            self.pool_count += 1;
            if self.pool_count == 2 {
                self.pools[0].forget_posterior();
                self.share_all(id);
            }
        }
        self.states.pools.insert(name.to_owned(), pool);
        self.overview.added_states.insert(name.to_owned(), pool);
        Ok(())
    }

    fn vote(&mut self, event: &Event, ballot: &Ballot, shown: Moment, more: Counts) -> Result<()> {
        let Ballot { ref meeting, outcome, ref voter } = *ballot;
        check_unit("outcome", outcome)?;
        let (pool, pair) = self.count(event, meeting, more)?;
        if pair[0] == pair[1] || !self.overview.voters.admit(voter.as_deref()) {
            return Ok(());
        }
        self.learn(Counted { id: event.at.id, shown, state: &meeting.state, pool, pair, outcome })
    }
}
