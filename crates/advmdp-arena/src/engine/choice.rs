//! Choosing the next pair.

use std::sync::Arc;

use mdp_core::math::largest;
use mdp_core::{Passes, Random, Result, State, ensure, unknown_name};
use preference::{Alone, ChangeRecord, Chooser, ChooserOptions, Outlook};

use super::allowed::{Allowed, Planned};
use super::knowledge::{Knowledge, Overview};
use super::lookout::Lookout;
use super::pool::Pool;
use super::shares::{self, Share, fewest_shown};
use super::sides::Patterns;

/// What an ask is for.
pub(crate) struct Request<'a> {
    pub(crate) state: &'a str,
    pub(crate) step: Option<usize>,
    pub(crate) available: Option<&'a [String]>,
    pub(crate) same_arm: bool,
}

/// The chance of each ordered pair of active arms.
pub(crate) struct Plan {
    pub(crate) step: usize,
    active: Vec<usize>,
    policy: Arc<[f64]>,
}

impl Plan {
    /// The numbers of two arms, and the chance of drawing them.
    pub(crate) fn draw(&self, random: &mut Random) -> ([usize; 2], f64) {
        let pair = random.pick(&self.policy);
        let count = self.active.len();
        ([self.active[pair / count], self.active[pair % count]], self.policy[pair])
    }
}

/// A fit takes the cube of the arms, and so does a plan. With more than 31, an ask may leave out the last
/// few votes.
fn lag(arms: usize) -> usize {
    arms * arms / 1024
}

/// The favourite here is two different arms, so it watches itself, and needs a tenth of `tracker`'s forced
/// exploration. Counting on half of `tracker`'s future gave less regret.
fn chooser() -> Chooser {
    Chooser::new(ChooserOptions::default().watch(0.25).maturity(1.0).future(1.0))
}

/// The weight of knowing the best single arm, beside that of showing the best pair. It reaches half of
/// this after `ALONE_ASKS` asks in a state, since nobody can stop much sooner.
const ALONE_WEIGHT: f64 = 6.0;
const ALONE_ASKS: f64 = 2000.0;
/// The expected loss below which that is soon no longer paid for. A user might stop at 0.001.
const SETTLED_LOSS: f64 = 0.0007;

/// An arm counts as silent once its share of answered asks is below this part of the best share.
const SILENT: f64 = 0.2;

/// The share of answered asks, with 10 answered ones assumed.
fn answered(asks: f64, votes: f64) -> f64 {
    (votes + 10.0) / (asks + 10.0)
}

impl Pool {
    fn answered(&self, active: &[usize]) -> Vec<f64> {
        active
            .iter()
            .map(|&arm| answered(self.counts[arm].asks, self.counts[arm].answers))
            .collect()
    }

    /// The factor on the worth of each arm's duels: its share of answered asks, lowered again if that
    /// is below the others'. An arm that goes unanswered would otherwise be asked about for ever.
    fn discounts(&self, active: &[usize]) -> Vec<f64> {
        let asks = self.counts.iter().map(|counts| counts.asks).sum();
        let votes = self.counts.iter().map(|counts| counts.answers).sum();
        let own = self.answered(active).into_iter();
        own.map(|own| own * (own / answered(asks, votes)).min(1.0)).collect()
    }

    /// Charges the pairs of a silent arm. If one were the favourite, no vote would come to replace it.
    fn charge_silence(&self, active: &[usize], values: &mut [f64]) {
        let shares = self.answered(active);
        let least = SILENT * largest(&shares);
        let charge = |share: f64| (1.0 - share / least).max(0.0) / 2.0;
        for (row, &left) in values.chunks_exact_mut(active.len()).zip(&shares) {
            row.iter_mut()
                .zip(&shares)
                .for_each(|(value, &right)| *value += charge(left.min(right)));
        }
    }
}

impl Knowledge {
    fn allowed(&self, request: &Request) -> Result<Allowed> {
        let active = &self.overview.active;
        let mut is_available = vec![request.available.is_none(); active.len()];
        for name in request.available.into_iter().flatten() {
            if let Ok(place) = active.binary_search(&self.arm(name)?) {
                is_available[place] = true;
            }
        }
        let available = is_available.iter().filter(|&&is| is).count();
        let needed = fewest_shown(request.same_arm);
        ensure!(
            available >= needed,
            "a duel needs {needed} available arms that aren't retired, and there are {available}"
        );
        let share = |(&arm, is_available): (&usize, bool)| {
            if is_available { self.share(arm) } else { Share::new().most(0.0) }
        };
        let shares = Vec::from_iter(active.iter().zip(is_available).map(share));
        shares::check_together(&shares, request.same_arm)?;
        Ok(Allowed { shares, same_arm: request.same_arm })
    }

    pub(crate) fn plan(&mut self, request: &Request) -> Result<Plan> {
        let Request { state, step, .. } = *request;
        let allowed = &self.allowed(request)?;
        self.fit_new_arms()?;
        let chooser = chooser();
        let has_flow = self.states.flow.is_some();
        let has_segments = self.has_segments();
        let (step, mut values) = self.later_values(&chooser, state, step, allowed)?;
        let horizon = self.states.flow.as_ref().map_or(1, |flow| flow.horizon);
        let overview = &self.overview;
        let episodes = overview.asks / horizon as u64;
        let calm = (overview.asks - overview.asks_at_last_alarm) / horizon as u64;
        let arms = overview.active.len();
        let pool = self.states.pool(state)?;
        let pool = &mut self.pools[pool];
        let shared = has_segments.then_some(&overview.shared);
        let active = overview.active.clone();
        let asks = pool.asks;
        if let Some(planned) = &pool.posterior(&active, shared, lag(arms))?.planned
            && planned.allowed == *allowed
            && asks - planned.asks <= lag(arms) as u64
        {
            return Ok(Plan { step, active, policy: planned.policy.clone() });
        }

        pool.charge_silence(&overview.active, &mut values);
        let outlook = Outlook {
            visits: pool.asks,
            alarms: pool.model.alarms(),
            exploration_rate: 1.0,
            watch_rate: chooser
                .watch_rate(ChangeRecord { episodes, changes: overview.alarms, calm }, horizon),
            discounts: &pool.discounts(&overview.active),
        };
        let lookout = Lookout::new(pool, &active, &overview.trials);
        let cached = pool.posterior(&active, shared, lag(arms))?;
        let posterior = &cached.posterior;
        posterior.add_losses(&mut values);
        let singles = Vec::from_iter(values.iter().copied().step_by(arms + 1));
        allowed.mask(&mut values);
        let policy = allowed.policy(&values, |mut values| {
            let is_open = |arm: usize| values[arm * arms..][..arms].iter().any(|it| it.is_finite());
            let single = |arm| if is_open(arm) { singles[arm] } else { f64::INFINITY };
            let singles = Vec::from_iter((0..arms).map(single));
            let alone = Alone {
                values: &singles,
                weight: ALONE_WEIGHT * asks as f64 / (asks as f64 + ALONE_ASKS),
                settled_loss: SETTLED_LOSS,
            };
            let alone = (!allowed.same_arm).then_some(alone);
            let mut policy = vec![0.0; arms * arms];
            chooser.write_policy_for(alone, posterior, &mut values, outlook, &mut policy);
            lookout.add_to(&mut policy, &values);
            share_sides(&mut policy, arms);
            policy
        });
        let policy = Arc::from(policy);
        // In a flow, a plan depends on the step and on the later states too.
        cached.planned = (!has_flow).then(|| Planned {
            policy: Arc::clone(&policy),
            allowed: allowed.clone(),
            asks,
        });
        Ok(Plan { step, active, policy })
    }

    /// The step of `state`, and the value of what follows each pair of active arms there.
    fn later_values(
        &mut self,
        chooser: &Chooser,
        state: &str,
        step: Option<usize>,
        allowed: &Allowed,
    ) -> Result<(usize, Vec<f64>)> {
        let Self { states, overview, pools, layers, numbers, .. } = self;
        let Overview { arms, active, .. } = &*overview;
        let mut later = vec![0.0; active.len() * active.len()];
        let Some(flow) = &states.flow else {
            ensure!(step.unwrap_or(0) == 0, "the arena has no transitions, so its only step is 0");
            return Ok((0, later));
        };
        let setting = match layers {
            Some(setting) => setting,
            none => none.insert(flow.setting(arms)?),
        };
        let (mdp, layout) = (setting.require_transitions()?, setting.layout());
        let target: State = match step {
            Some(step) => layout.find_state(step, state)?,
            None => (0..flow.horizon)
                .find_map(|step| layout.find_state(step, state).ok())
                .ok_or_else(|| {
                    unknown_name(
                        "state",
                        state,
                        layout.states().map(|state| layout.state_name(state)),
                    )
                    .at("within the horizon")
                })?,
        };
        let (step, mut values) = (layout.layer_of(target), Vec::new());
        let patterns = Patterns::new(flow, numbers, active);
        let mut failure = None;
        Passes::default().backward(mdp, |here, _, next| {
            if here != target && layout.layer_of(here) <= step {
                return 0.0;
            }
            let Some(&pool) =
                states.pools.get(&layout.state_name(here)).filter(|_| !layout.is_ended(here))
            else {
                return next[0] + setting.ended_loss();
            };
            values.clear();
            for &left in active.iter() {
                values.extend(active.iter().map(|&right| next[left * arms.len() + right]));
            }
            patterns.join_orders(&layout.state_name(here), &mut values);
            if here == target {
                later.copy_from_slice(&values);
                return 0.0;
            }
            let posterior = match pools[pool].posterior(active, None, lag(active.len())) {
                Ok(cached) => &cached.posterior,
                Err(error) => {
                    failure = Some(error);
                    return 0.0;
                }
            };
            posterior.add_losses(&mut values);
            allowed.mask(&mut values);
            chooser.value(posterior, &values)
        });
        failure.map_or(Ok((step, later)), Err)
    }
}

/// Gives both orders of a pair the same chance. Voters often favour one
/// side, and the arm that was always shown there would otherwise look better than it is.
fn share_sides(policy: &mut [f64], arms: usize) {
    for left in 0..arms {
        for right in 0..left {
            let (one, other) = (left * arms + right, right * arms + left);
            let chance = policy[one].midpoint(policy[other]);
            (policy[one], policy[other]) = (chance, chance);
        }
    }
}
