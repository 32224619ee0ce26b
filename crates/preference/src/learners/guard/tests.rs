//! The guard alone, with an advisor that is as bad as can be.

use std::sync::{Arc, Mutex};

use approx::assert_abs_diff_eq;
use mdp_core::{
    Feedback, Learner, LearnerKind, Options, Passes, Policy, Run, Score, Stream, Unrolled, World,
    Worlds,
};

use super::player::audit_pair;
use super::*;
use crate::model::matrix::PreferenceMatrix;
use crate::model::pair::{Arm, pairs};
use crate::model::table::DuelTableBuilder;
use crate::model::world::{biased_world, duel_world};

const ARMS: usize = 3;

/// Three steps that can end early, with cycles of preferences and a favoured side.
fn world() -> Result<World> {
    let mut table = DuelTableBuilder::new();
    table.add("home", "*", "*", Some("shop"), 0.7)?;
    table.add("home", "*", "*", None, 0.3)?;
    table.add("home", "a", "*", Some("home"), 1.0)?;
    table.add("shop", "*", "*", Some("home"), 1.0)?;
    let unrolled = Unrolled::new(&[table.build(&["a", "b", "c"])?], &[("home", 1.0)], 3)?;
    let mut random = Random::new(1, Stream::Instance);
    let preferences = |_| PreferenceMatrix::from_fn(ARMS, |_, _| random.uniform());
    biased_world(&duel_world(&unrolled.mdps()[0], Some(0.8), preferences)?, 0.6)
}

fn random_policy(world: &World, seed: u64) -> Result<Policy> {
    let layout = world.mdp().layout();
    let mut random = Random::new(seed, Stream::Learner);
    let mut weights = Vec::from_iter((0..layout.pair_count()).map(|_| 4.0 * random.uniform()));
    layout.states().for_each(|state| _ = mdp_core::softmax(&mut weights[layout.pairs(state)]));
    Policy::new(layout, weights)
}

/// What the excess gains, on average, from an episode that has the chance `rate` of being an audit and
/// audits `policy` if a coin says so. Every step, state, pair, opponent, side and outcome is enumerated.
fn mean_gain(world: &World, policy: &Policy, of_advisor: bool, rate: f64) -> f64 {
    let layout = world.mdp().layout();
    let horizon = layout.horizon() as f64;
    let gain = |loss: f64| {
        let mut verdict = Verdict::NEW;
        verdict.add_audit(loss, of_advisor, horizon / rate);
        verdict.excess
    };
    let in_state = |state: State| {
        if layout.is_ended(state) {
            return gain(0.8);
        }
        let left_wins = &world.chances().unwrap()[layout.pairs(state)];
        let mut total = 0.0;
        for (own, chance) in pairs(ARMS).zip(policy.at(state)) {
            for draw in 0..4 * ARMS {
                let audited = [own.left, own.right][draw % 2];
                let (pair, note) = audit_pair(audited, Arm::new(draw / 4), draw / 2 % 2 == 0);
                let wins = left_wins[pair.action(ARMS).index()];
                let after = |outcome| gain(audited_loss(pair, note, Some(outcome)).unwrap());
                total +=
                    chance / (4 * ARMS) as f64 * (wins * after(1.0) + (1.0 - wins) * after(0.0));
            }
        }
        total
    };
    let reach = Passes::default().forward(world.mdp(), policy.probabilities()).to_vec();
    let over_steps: f64 = layout.states().map(|state| reach[state.index()] * in_state(state)).sum();
    rate / 2.0 * over_steps / horizon
}

#[test]
fn audits_are_unbiased_by_enumeration() -> Result<()> {
    let world = world()?;
    for seed in 0..5 {
        let (advisor, safe) = (random_policy(&world, seed)?, random_policy(&world, seed + 10)?);
        let loss = |policy| world.mdp().value(policy, world.losses());
        let extra_loss = loss(&advisor)? - loss(&safe)?;
        assert!(extra_loss.abs() > 1e-3);
        let estimate =
            mean_gain(&world, &advisor, true, 0.07) + mean_gain(&world, &safe, false, 0.07);
        assert_abs_diff_eq!(estimate, extra_loss, epsilon = 1e-12);
    }
    Ok(())
}

#[test]
fn the_budget_stops_an_advisor_that_fools_the_quick_test() {
    // It loses while audits are rare and wins while they are common, so the unweighted sum stays at 0.
    let mut verdict = Verdict::NEW;
    let mut rounds = 0;
    while verdict.trusts() && rounds < 1000 {
        for (loss, rate) in [(1.0, 0.01), (0.0, 0.1)] {
            (0..(1.0 / rate) as usize).for_each(|_| verdict.add_episode(1.0 / rate));
            verdict.add_audit(loss, true, 1.0 / rate);
        }
        rounds += 1;
    }
    assert!(rounds < 20 && verdict.excess > verdict.budget(), "{verdict:?}");
}

/// What the guard's theorem needs, added up over a run.
#[derive(Default)]
struct Totals {
    safe_loss: f64,
    audit_rates: f64,
    least_audit_rate: f64,
    budget: f64,
}

/// Always advises the policy with the greatest loss.
struct Saboteur {
    world: World,
    worst: PolicySampler,
    guard: Option<Guard>,
    safe_loss: f64,
    totals: Arc<Mutex<Totals>>,
}

fn advice(policy: &PolicySampler) -> Advice<'_> {
    Advice { policy, watch_rate: 0.01, has_alarmed: false }
}

impl Learner for Saboteur {
    fn begin(&mut self, number: u64, random: &mut Random) -> Result<u64> {
        let Some(guard) = &mut self.guard else { return Ok(TRUSTED) };
        let note = guard.begin(number, advice(&self.worst), random.uniform(), random);
        let plan = &guard.safe.plans.current;
        if plan.inputs.first == number {
            self.safe_loss = self.world.mdp().value(plan.sampler.policy(), self.world.losses())?;
        }
        let totals = &mut *self.totals.lock().unwrap();
        totals.safe_loss += self.safe_loss;
        totals.audit_rates += guard.audit_rate;
        totals.least_audit_rate = totals.least_audit_rate.min(guard.audit_rate);
        totals.budget = guard.verdict.budget();
        assert!(guard.verdict.excess <= totals.budget + 3.0 / totals.least_audit_rate);
        Ok(note)
    }

    fn choose(&mut self, episode: &Episode, state: State, random: &mut Random) -> Result<Choice> {
        match &mut self.guard {
            Some(guard) if episode.note() != TRUSTED => {
                guard.choose(episode, state, &self.worst, random)
            }
            _ => Ok(self.worst.choose(state, random)),
        }
    }

    fn learn(&mut self, episode: &Episode) -> Result<()> {
        self.guard.as_mut().map_or(Ok(()), |guard| guard.learn(episode))
    }

    fn behaviour(&self) -> Behaviour<'_> {
        self.guard.as_ref().map_or(Behaviour::Markov(self.worst.policy()), Guard::behaviour)
    }
}

const EPISODES: u64 = 2_000_000;

/// The power of T that the regret grows as over the last tenfold, and by how much the loss exceeds what
/// the theorem allows.
fn sabotage(is_guarded: bool, seed: u64) -> Result<(f64, f64)> {
    let world = world()?;
    let totals = Arc::new(Mutex::new(Totals { least_audit_rate: 1.0, ..Totals::default() }));
    let (known, shared) = (world.clone(), totals.clone());
    let kind = LearnerKind::new("saboteur", move |setting, _| {
        let gains = Vec::from_iter(known.losses().iter().map(|loss| -loss));
        let mut worst = PolicySampler::uniform(setting.layout());
        worst.set(known.mdp().optimum(&gains)?.policy.probabilities(), 0.0);
        let guard = is_guarded.then(|| Guard::new(setting, 0, advice(&worst))).transpose()?;
        Ok(Saboteur { world: known.clone(), worst, guard, safe_loss: 0.0, totals: shared.clone() })
    });
    let kind = kind.with_feedback(Feedback::Duels).with_transitions(|_| true);
    let mut run =
        Run::new(Box::new(Worlds::fixed(world)?), &kind, &Options::new(), EPISODES, seed)?;
    let regret = run.complete()?;
    let at = |score, episode| {
        run.curve(score).unwrap().iter().find(|point| point.0 == episode).unwrap().1
    };
    let totals = totals.lock().unwrap();
    let allowed =
        totals.safe_loss + totals.budget + 3.0 / totals.least_audit_rate + 3.0 * totals.audit_rates;
    Ok((
        libm::log10(regret / at(Score::Regret, EPISODES / 10)),
        at(Score::Loss, EPISODES) - allowed,
    ))
}

#[test]
fn the_worst_advisor_stays_within_the_theorem_and_its_regret_is_sublinear() -> Result<()> {
    for seed in 0..2 {
        let (power, overrun) = sabotage(true, seed)?;
        assert!(
            power <= 0.75 && overrun <= 0.0,
            "seed {seed}: T^{power}, and {overrun} over the bound"
        );
    }
    let (power, _) = sabotage(false, 0)?;
    assert!(power > 0.99, "without the guard: T^{power}");
    Ok(())
}
