//! `ucbvi`: optimistic value iteration on the transitions and losses seen so far.

use mdp_core::checkpoint::{decode, encode};
use mdp_core::support::{LARGEST_RATE, RawPolicy, arg_min};
use mdp_core::{
    Action, Behaviour, Choice, Episode, Feedback, Key, Learner, LearnerKind, Options, Policy,
    Random, Result, Setting, State, Tuning, TuningRule, ensure, limits,
};
use serde::Deserialize;

use super::v1;

/// `ucbvi`: optimistic value iteration, for one fixed world whose transitions are unknown.
///
/// It plays the Markov policy that is best for the observed means, less a bonus for each pair. With
/// n visits, R steps left and L = log(2·S·A·T), `theory` takes Hoeffding's bonus, R·√(L / n).
/// `practical` takes one of Bernstein's form, √(σ²·L / n) + √R·L / 2n, from the observed variance σ² of
/// the loss and the next state's value, with a `bonus_scale` of 0.3.
///
/// It plans again once some pair's count has grown by about an eighth. When worlds change it learns
/// their blend, and no Markov policy need be near the best history-dependent one.
pub fn ucbvi() -> LearnerKind {
    LearnerKind::new("ucbvi", Ucbvi::new)
        .with_summary("Optimistic value iteration: a baseline that assumes one fixed world, and plays a Markov policy.")
        .with_feedback(Feedback::Losses)
        .with_stand_ins()
        .with_overlap()
        .with_exponent(0.5)
        .with_key(TuningRule::key())
        .with_key(Key::number(
            "bonus_scale",
            0.0..=LARGEST_RATE,
            "The factor on the bonus: 0.3 with `practical`, and 1 with `theory`.",
        ))
        .with_key(Key::whole(
            "batch",
            1..=limits::EPISODES,
            "The fewest episodes between plans. By default, 1 for every 256 pairs in a layer.",
        ))
}

#[derive(Deserialize)]
struct Keys {
    #[serde(default)]
    tuning: TuningRule,
    bonus_scale: Option<f64>,
    batch: Option<u64>,
}

/// What has been seen of one pair.
#[derive(Clone, Debug, Default)]
struct Seen {
    outcomes: u64,
    losses: f64,
    squares: f64,
    /// The states that followed, in order, and how often.
    next: Vec<(State, u64)>,
}

/// Everything that changes. The plan is kept because the counts have moved on since it was made.
#[derive(Clone, Debug)]
struct Memory {
    seen: Vec<Seen>,
    plan: Vec<Action>,
    /// The episode that the plan was made for, and whether a count has grown enough since.
    planned: u64,
    stale: bool,
}

impl Memory {
    fn store(&self) -> v1::Ucbvi {
        let seen = self.seen.iter().map(|&Seen { outcomes, losses, squares, ref next }| {
            let next = next.iter().map(|&(state, count)| (state.index() as u32, count)).collect();
            v1::Seen { outcomes, losses, squares, next }
        });
        let plan = self.plan.iter().map(|action| action.index() as u32).collect();
        v1::Ucbvi { seen: seen.collect(), plan, planned: self.planned, stale: self.stale }
    }

    fn from_stored(v1::Ucbvi { seen, plan, planned, stale }: v1::Ucbvi) -> Self {
        let seen = seen.into_iter().map(|v1::Seen { outcomes, losses, squares, next }| {
            let next = next.iter().map(|&(state, count)| (State::new(state as usize), count));
            Seen { outcomes, losses, squares, next: next.collect() }
        });
        let plan = plan.iter().map(|&action| Action::new(action as usize)).collect();
        Self { seen: seen.collect(), plan, planned, stale }
    }
}

struct Ucbvi {
    setting: Setting,
    tuning: Tuning,
    bonus_scale: f64,
    batch: u64,
    memory: Memory,
    policy: Policy,
    state_values: Vec<f64>,
    action_values: Vec<f64>,
}

/// Whether `count` has at most four significant bits, as eight counts in each doubling do.
fn is_milestone(count: u64) -> bool {
    count >> count.trailing_zeros() < 16
}

impl Seen {
    /// Counts a transition, and returns how often it has now been seen.
    fn add_next(&mut self, state: State) -> u64 {
        let place =
            self.next.binary_search_by_key(&state, |entry| entry.0).unwrap_or_else(|place| {
                self.next.insert(place, (state, 0));
                place
            });
        self.next[place].1 += 1;
        self.next[place].1
    }

    /// The mean and the variance of the loss plus the next state's value, and the number of visits
    /// that they rest on. Where no next state has been seen, as in the last layer or when episodes
    /// are cut short, the future loses nothing. So does a step that has never been answered, so
    /// that what follows it can still be learned.
    fn moments(&self, values: &[f64]) -> Option<(f64, f64, f64)> {
        let (mut mean, mut visits) =
            (self.losses / self.outcomes.max(1) as f64, self.outcomes as f64);
        let mut variance = self.squares / self.outcomes.max(1) as f64 - mean * mean;
        if !self.next.is_empty() {
            let next = || self.next.iter().map(|&(state, n)| (n as f64, values[state.index()]));
            let moves: f64 = next().map(|(n, _)| n).sum();
            let later = next().map(|(n, value)| n * value).sum::<f64>() / moves;
            variance +=
                next().map(|(n, value)| n * (value - later) * (value - later)).sum::<f64>() / moves;
            (mean, visits) = (mean + later, if visits > 0.0 { visits.min(moves) } else { moves });
        }
        (visits > 0.0).then_some((mean, variance.max(0.0), visits))
    }
}

impl Ucbvi {
    fn new(setting: &Setting, options: &Options) -> Result<Self> {
        let keys: Keys = options.parse()?;
        let (layout, tuning) = (setting.layout(), Tuning::new(setting, keys.tuning)?);
        let batch = layout.pair_count().div_ceil(256 * layout.horizon()) as u64;
        Ok(Self {
            setting: setting.clone(),
            tuning,
            bonus_scale: keys.bonus_scale.unwrap_or(if tuning.is_theory() { 1.0 } else { 0.3 }),
            batch: keys.batch.unwrap_or(batch),
            memory: Memory {
                seen: vec![Seen::default(); layout.pair_count()],
                plan: vec![Action::new(0); layout.state_count()],
                planned: 0,
                stale: false,
            },
            policy: Policy::deterministic(layout, |_| Action::new(0))?,
            state_values: vec![0.0; layout.state_count()],
            action_values: Vec::with_capacity(layout.max_actions()),
        })
    }

    fn bonus(&self, variance: f64, visits: f64, steps_left: f64, confidence: f64) -> f64 {
        self.bonus_scale
            * if self.tuning.is_theory() {
                steps_left * (confidence / visits).sqrt()
            } else {
                (variance * confidence / visits).sqrt()
                    + steps_left.sqrt() * confidence / (2.0 * visits)
            }
    }

    fn plan(&mut self, number: u64) {
        let layout = self.setting.layout();
        let confidence = libm::log(2.0 * layout.pair_count() as f64 * self.tuning.episodes(number));
        for layer in (0..layout.horizon()).rev() {
            let steps_left = (layout.horizon() - layer) as f64;
            for state in layout.layer(layer) {
                if layout.ended(layer) == Some(state) {
                    self.state_values[state.index()] = steps_left * self.setting.ended_loss();
                    continue;
                }
                self.action_values.clear();
                for seen in &self.memory.seen[layout.pairs(state)] {
                    let moments = seen.moments(&self.state_values);
                    let value = moments.map_or(f64::NEG_INFINITY, |(mean, variance, visits)| {
                        mean - self.bonus(variance, visits, steps_left, confidence)
                    });
                    self.action_values.push(value);
                }
                // Choosing before the value is clipped at 0 favours the least known of the hopeful.
                let best = arg_min(&self.action_values);
                self.state_values[state.index()] = self.action_values[best].max(0.0);
                let before =
                    std::mem::replace(&mut self.memory.plan[state.index()], Action::new(best));
                if before.index() != best {
                    self.policy.edit()[layout.pairs(state)].swap(before.index(), best);
                }
            }
        }
        (self.memory.planned, self.memory.stale) = (number, false);
    }
}

impl Learner for Ucbvi {
    #[inline]
    fn begin(&mut self, number: u64, _: &mut Random) -> Result<u64> {
        if self.memory.stale && number.saturating_sub(self.memory.planned) >= self.batch {
            self.plan(number);
        }
        Ok(0)
    }

    #[inline]
    fn choose(&mut self, _: &Episode, state: State, _: &mut Random) -> Result<Choice> {
        Ok(Choice::new(self.memory.plan[state.index()], 1.0))
    }

    #[inline]
    fn learn(&mut self, episode: &Episode) -> Result<()> {
        let (steps, memory) = (episode.steps(), &mut self.memory);
        for (layer, step) in steps.iter().enumerate() {
            let pair = self.setting.layout().pairs(step.state()).start + step.action().index();
            let seen = &mut memory.seen[pair];
            if let Some(loss) = step.outcome() {
                seen.outcomes += 1;
                seen.losses += loss;
                seen.squares += loss * loss;
                memory.stale |= is_milestone(seen.outcomes);
            }
            if let Some(next) = steps.get(layer + 1) {
                let count = seen.add_next(next.state());
                memory.stale |= count == 1 || (seen.outcomes == 0 && is_milestone(count));
            }
        }
        Ok(())
    }

    #[inline]
    fn behaviour(&self) -> Behaviour<'_> {
        Behaviour::Markov(&self.policy)
    }

    fn parameters(&self) -> Options {
        self.tuning
            .rule()
            .parameters()
            .with("bonus_scale", self.bonus_scale)
            .with("batch", self.batch)
    }

    fn save(&self) -> Result<Option<Vec<u8>>> {
        encode(&self.memory.store()).map(Some)
    }

    fn restore(&mut self, saved: &[u8]) -> Result<()> {
        let (memory, layout) = (Memory::from_stored(decode(saved)?), self.setting.layout());
        let sized =
            memory.seen.len() == layout.pair_count() && memory.plan.len() == layout.state_count();
        ensure!(sized, Checkpoint, "the saved counts are for other layers");
        for state in layout.states() {
            let later = layout.layer_range(layout.layer_of(state) + 1);
            let possible = |seen: &Seen| {
                let sums = 0.0..=seen.outcomes as f64;
                seen.outcomes <= limits::EPISODES
                    && sums.contains(&seen.losses)
                    && sums.contains(&seen.squares)
                    && seen.next.is_sorted_by(|a, b| a.0 < b.0)
                    && seen.next.iter().all(|(next, count)| {
                        later.contains(&next.index()) && (1..=limits::EPISODES).contains(count)
                    })
            };
            ensure!(
                memory.seen[layout.pairs(state)].iter().all(possible),
                Checkpoint,
                "the saved counts of state {} can't be right",
                state.index()
            );
        }
        self.policy = Policy::deterministic(layout, |state| memory.plan[state.index()])?;
        self.memory = memory;
        Ok(())
    }
}
