//! Changes of preference: whose they are, which states they are in, and what is forgotten.

use mdp_core::Result;

use super::alarm::{Alarm, CLOSED, Counted, Suspect, Weights};
use super::event::Change;
use super::knowledge::{Knowledge, Overview};
use super::runs::{Run, Runs};

/// The most changes that are remembered.
const CHANGES: usize = 1000;
/// The share of the votes that revealed a change that still count. They were picked for being extreme.
const RECALLED: f64 = 0.5;
/// An arm that has moved the other way is a suspect too, if it has this share of the first's surprise.
const DOUBT: f64 = 0.4;
/// The surprise of an arm over all segments that calls for a look at them.
const COMMON_SURPRISE: f64 = 42.0;
/// The surprise outside the segment that shows a change most, at which the change is common.
const ELSEWHERE_SURPRISE: f64 = 6.0;

/// The arm of `pair` whose runs are more surprising, and any other arm that has moved the other way.
fn suspects(runs: &[Runs], pair: [usize; 2]) -> Vec<Suspect> {
    let suspect = |arm: usize, direction| Suspect {
        arm,
        evidence: runs[arm].strongest(direction),
        against_rest: Run::default(),
    };
    let surprise = |suspect: &Suspect| suspect.evidence.surprise();
    let [left, right] = pair.map(|arm| suspect(arm, 0.0));
    let first = if surprise(&left) >= surprise(&right) { left } else { right };
    let others = (0..runs.len()).filter(|&arm| arm != first.arm);
    let second = others
        .map(|arm| suspect(arm, -first.evidence.shift()))
        .max_by(|a, b| surprise(a).total_cmp(&surprise(b)))
        .filter(|second| surprise(second) > DOUBT * surprise(&first));
    [first].into_iter().chain(second).collect()
}

impl Knowledge {
    /// Learns from a vote, which may reveal a change.
    pub(super) fn learn(&mut self, vote: Counted) -> Result<()> {
        let Counted { pool, pair, outcome, .. } = vote;
        let later = self.overview.latest_alarms.iter().rev();
        let later = later.take_while(|alarm| alarm.raised > vote.shown.id);
        let later = later.filter(|alarm| alarm.shown.id > vote.shown.id);
        let weight: f64 = later.map(|alarm| alarm.kept(pool, pair)).product();
        if weight < 1.0 {
            // A late vote from before a change would otherwise look like a change back.
            return self.pools[pool].learn_late(pair, outcome, weight);
        }
        self.inquire(vote);
        let learned = self.pools[pool].learn(pair, outcome, vote.shown)?;
        if self.has_segments() {
            self.pools[pool].share_if_due(&mut self.overview.shared, vote.id);
            let runs = &mut self.overview.runs;
            runs[pair[0]].add(learned.run);
            runs[pair[1]].add(learned.run.opposite());
            let is_far_off = |arm: usize| runs[arm].strongest(0.0).surprise() > COMMON_SURPRISE;
            if learned.is_alarm || pair.into_iter().any(is_far_off) {
                let suspects = suspects(runs, pair);
                if self.is_common(suspects[0]) {
                    return self.raise(vote, None, suspects);
                }
                suspects.iter().for_each(|it| self.overview.runs[it.arm] = Runs::default());
            }
        }
        if learned.is_alarm {
            self.raise(vote, Some(pool), suspects(&self.pools[pool].runs, pair))?;
        }
        Ok(())
    }

    /// Whether a suspect's run over all segments holds without the segment that shows it most.
    fn is_common(&self, suspect: Suspect) -> bool {
        let all = suspect.evidence;
        let own = self.pools.iter().map(|pool| pool.runs[suspect.arm].strongest(all.shift()));
        let most = own.max_by(|a, b| a.surprise().total_cmp(&b.surprise())).unwrap_or_default();
        let elsewhere = Run {
            votes: all.votes - most.votes,
            wins: all.wins - most.wins,
            expected: all.expected - most.expected,
            ..all
        };
        elsewhere.votes > 0.0
            && elsewhere.shift() / all.shift() > 0.5
            && elsewhere.surprise() > ELSEWHERE_SURPRISE
    }

    /// Notes a change in one `pool` or in all, and forgets what it has outdated.
    fn raise(&mut self, vote: Counted, pool: Option<usize>, suspects: Vec<Suspect>) -> Result<()> {
        let arms = Vec::from_iter(suspects.iter().map(|suspect| suspect.arm));
        if let Some(pool) = pool {
            let pool = &mut self.pools[pool];
            let in_vote = vote.pair[usize::from(vote.pair[0] == arms[0])];
            let pair = [arms[0], arms.get(1).copied().unwrap_or(in_vote)];
            let evidence = suspects[0].evidence;
            let chance = (pool.expected(pair)? + evidence.shift()).clamp(0.0, 1.0);
            pool.forget(&arms, vote.id)?;
            pool.recall(pair, chance, RECALLED * evidence.votes)?;
            pool.set_apart(&arms);
        } else {
            self.pools.iter_mut().try_for_each(|pool| pool.forget(&arms, vote.id))?;
        }
        self.share_all(vote.id);
        let overview = &mut self.overview;
        overview.runs.fill(Runs::default());
        overview.alarms += 1;
        overview.asks_at_last_alarm = overview.asks;
        let state = vote.state.to_owned();
        let alarm = Alarm { raised: vote.id, shown: vote.shown, state, pool, suspects };
        overview.latest_alarms.push_back(alarm);
        if overview.latest_alarms.len() > CHANGES {
            overview.latest_alarms.pop_front();
        }
        Ok(())
    }

    /// Counts a vote towards telling the two suspects of the pool's last change apart.
    fn inquire(&mut self, vote: Counted) {
        let Some(inquiry) = &self.pools[vote.pool].inquiry else { return };
        let mut alarms = self.overview.latest_alarms.iter_mut().rev();
        let alarm = alarms.find(|alarm| alarm.raised == inquiry.raised);
        let Some(alarm) = alarm.filter(|alarm| alarm.log_odds().abs() < CLOSED) else {
            self.pools[vote.pool].inquiry = None;
            return;
        };
        let place = |arm| alarm.suspects.iter().position(|suspect| suspect.arm == arm);
        let (suspect, opponent, wins) = match vote.pair.map(place) {
            [Some(suspect), None] => (suspect, vote.pair[1], vote.outcome),
            [None, Some(suspect)] => (suspect, vote.pair[0], 1.0 - vote.outcome),
            _ => return,
        };
        if let Some(&expected) = inquiry.expected[suspect].get(opponent) {
            let run = Run { start: vote.shown, votes: 1.0, wins, expected };
            alarm.suspects[suspect].against_rest.add(run);
        }
    }

    pub(crate) fn weights(&self) -> Weights {
        let named = |alarm: &Alarm| Alarm { suspects: alarm.named(), ..alarm.clone() };
        Weights {
            alarms: self.overview.latest_alarms.iter().map(named).collect(),
            arms: self.numbers.clone(),
            pools: self.states.pools.clone(),
        }
    }

    pub(crate) fn changes(&self) -> Vec<Change> {
        let name = |suspect: &Suspect| self.overview.arms[suspect.arm].clone();
        let change = |alarm: &Alarm| {
            let named = alarm.named();
            let evidence = named[0].evidence;
            Change {
                time: alarm.shown.system_time(),
                state: alarm.state.clone(),
                arm: name(&named[0]),
                other: named.get(1).map(name),
                before: evidence.expected / evidence.votes.max(1.0),
                after: evidence.wins / evidence.votes.max(1.0),
                votes: evidence.votes as u64,
                is_common: alarm.pool.is_none(),
            }
        };
        let Overview { changes_in_logs, latest_alarms, .. } = &self.overview;
        let outdated = (changes_in_logs.len() + latest_alarms.len()).saturating_sub(CHANGES);
        let all = changes_in_logs.iter().cloned().chain(latest_alarms.iter().map(change));
        all.skip(outdated).collect()
    }

    pub(super) fn note_change_in_log(&mut self, change: &Change) {
        let changes = &mut self.overview.changes_in_logs;
        changes.insert(changes.partition_point(|it| it.time <= change.time), change.clone());
        changes.drain(..changes.len().saturating_sub(CHANGES));
    }
}
