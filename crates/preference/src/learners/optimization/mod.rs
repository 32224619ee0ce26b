//! The `policy-optimization` learner.

mod assessment;
mod estimate;
mod model;
mod plan;
pub(crate) mod rates;
#[cfg(test)]
mod tests;

use super::notes::{ExploredNote, PlanNote};
use super::options::Transitions;
use mdp_core::checkpoint::{check_saved, decode, encode};
use mdp_core::{
    Behaviour, Choice, Episode, Feedback, Learner, LearnerKind, Objective, Options, Random, Result,
    Setting, State, Tuning, TuningRule,
};
use occupancy::{BOUND_WORK, bound_work};

use super::v1;
use crate::estimate::charges::{Charges, Sizes};
use crate::estimate::estimators::two_sided;
use crate::learners::cue::Cue;
use crate::learners::plans::Plans;
use crate::model::pair::Pair;
use estimate::{Estimator, Lesson, Visit};
use model::Model;
use plan::Plan;
use rates::{Estimate, Formulas, PolicyOptimizationOptions};

/// No run comes near this total, and a learning rate times it is still finite.
const LARGEST_TOTAL: f64 = 1e250;

/// `policy-optimization`: Algorithms 2 and 3 of *Reinforcement Learning from Adversarial Preferences
/// in Tabular MDPs*. With `transitions = "unknown"` it needs no model, and is never shown one.
///
/// Each state runs exponential weights, π̃ ∝ exp(−η Σ (Q̂ − M)), and plays a uniform pair with
/// probability γ; π° is the two together. A uniform pair's outcome gives an estimate ℓ̂ of the loss
/// of *every* pair of its state. With I for "visited", and q for the occupancy of π°:
///
/// ```math
/// \hat Q(s,a) = \frac{I(s)\,\pi^\circ(a \mid s)}{q(s,a)+\delta}\,\hat\ell(s,a)
/// + \frac{I(s,a)}{q(s,a)+\delta} \sum_{k > h(s)} \sum_{a'} \pi^\circ(a' \mid s_k)\,\hat\ell(s_k,a')
/// ```
///
/// The bonus M, equation (8), draws it to states that it seldom reaches. With unknown transitions, q
/// is the upper occupancy over a [`ConfidenceBox`](occupancy::ConfidenceBox), the first weight is
/// I(s) / (q(s) + δ), and M is the dilated bonus of equation (41).
///
/// This Q̂ has the means that the paper's Lemmas 7 and 12 state. **The printed one, equations (7)
/// and (40), does not**: it reads ℓ̂ only at the pair that was played, so it favours a strong arm
/// against a weak one, and its regret is linear. `estimator = "as-published"` selects it, with
/// the one-sided estimate unless `charge` says otherwise.
///
/// `theory` takes ℓ̂ from the paper's [`one_sided`](crate::estimators::one_sided) estimate, and plans
/// for every episode. `practical` takes it from [`two_sided`], which has the same mean and less
/// variance, and holds a plan for (SKT)^⅓ / 3 episodes. With unknown transitions a plan takes two
/// backward passes for each state, over every possible transition, so raise `batch` on large layers.
///
/// Episodes may overlap: each is weighted by the plan that it followed.
/// Each step that a cut-short episode never made costs the steps before it what an average duel does, ½.
pub fn policy_optimization() -> LearnerKind {
    LearnerKind::declared("policy-optimization", PolicyOptimization::new)
        .with_summary("Exponential weights in each state, with a bonus: the preference paper's learner for known or unknown transitions.")
        .with_variant("tuning", TuningRule::Theory)
        .with_variant("transitions", Transitions::Unknown)
        .with_variant("estimator", Estimate::AsPublished)
        .with_feedback(Feedback::Duels)
        .with_objective(Objective::Borda)
        .with_stand_ins()
        .with_transitions(Transitions::are_known)
        .with_overlap()
        .with_exponent(2.0 / 3.0)
}

struct PolicyOptimization {
    formulas: Formulas,
    estimator: Estimator,
    model: Model,
    /// Σ (Q̂ − M) for each pair, but for the bonuses that `plan` still owes.
    totals: Vec<f64>,
    /// The uniform duels, unweighted. Only the reported Borda scores come from them.
    duels: Charges,
    plans: Plans<Plan>,
    cue: Cue,
}

impl PolicyOptimization {
    fn new(setting: &Setting, options: PolicyOptimizationOptions) -> Result<Self> {
        let formulas = Formulas::new(
            Sizes::new(setting),
            Tuning::new(setting, options.tuning)?,
            options.clone(),
        );
        let (layout, rates) = (setting.layout(), formulas.at(0));
        let mut model = if options.transitions.is_known() {
            Model::known(setting.require_transitions()?)
        } else {
            Model::unknown(layout, rates.confidence_scale)?
        };
        let (totals, mut plan) = (vec![0.0; layout.pair_count()], Plan::blank(layout));
        plan.refresh(0, rates, &totals, &mut model);
        Ok(Self {
            estimator: Estimator::new(setting, &options),
            duels: Charges::new(setting),
            cue: Cue::default(),
            plans: Plans::new(plan, Vec::new()),
            formulas,
            model,
            totals,
        })
    }

    #[inline(never)]
    fn replan(&mut self, number: u64) {
        self.plans.current.pay_bonuses(&mut self.totals);
        self.plans.retire();
        self.plans.current.refresh(number, self.formulas.at(number), &self.totals, &mut self.model);
    }
}

impl Learner for PolicyOptimization {
    #[inline(always)]
    fn begin(&mut self, number: u64, _: &mut Random) -> Result<u64> {
        if number >= self.plans.current.assessment.first + self.plans.current.rates.batch {
            self.replan(number);
        }
        Ok(self.plans.begin())
    }

    #[inline(always)]
    fn choose(&mut self, episode: &Episode, state: State, random: &mut Random) -> Result<Choice> {
        let plan = self.plans.of(PlanNote::read(episode))?;
        let drawn = self.cue.draw(&plan.sampler, episode, state, random);
        Ok(ExploredNote(drawn.explored).on(drawn.choice))
    }

    #[inline]
    fn learn(&mut self, episode: &Episode) -> Result<()> {
        let (steps, late) = (episode.steps(), !self.plans.is_current(PlanNote::read(episode)));
        let plan = self.plans.of(PlanNote::read(episode))?;
        self.model.observe(steps)?;
        self.estimator.add(plan, steps.iter().map(Visit::of), &mut self.totals);
        plan.assessment.owed += u64::from(!steps.is_empty());
        if late {
            plan.pay_bonuses(&mut self.totals);
        }
        self.plans.close(PlanNote::read(episode))?;
        let arms = self.duels.arms();
        for Visit { state, action, duel } in steps.iter().map(Visit::of) {
            if let Lesson::Answered(outcome) = duel {
                for (arm, charge) in two_sided(Pair::from_action(action, arms), outcome, arms, 1.0)
                {
                    *self.duels.total_mut(state, arm) += charge;
                }
            }
        }
        Ok(())
    }

    fn skip(&mut self, number: u64, most: u64, random: &mut Random) -> Option<u64> {
        let Plan { assessment, rates, sampler, .. } = &mut self.plans.current;
        (rates.batch > 1 && self.estimator.learns_only_by_exploring(sampler.policy().layout()))
            .then_some(())?;
        let left = (assessment.first + rates.batch).saturating_sub(number);
        let skipped = self.cue.skip(
            rates.exploration_rate,
            sampler.policy().layout().horizon(),
            most.min(left),
            random,
        );
        assessment.owed += skipped;
        Some(skipped)
    }

    #[inline(always)]
    fn behaviour(&self) -> Behaviour<'_> {
        Behaviour::Markov(self.plans.current.sampler.policy())
    }

    fn borda_scores(&self, state: State) -> Option<Vec<f64>> {
        self.duels.borda_scores(state)
    }

    fn parameters(&self) -> Options {
        self.formulas.describe(self.plans.current.rates).with("estimator", self.estimator.name())
    }

    fn warnings(&self) -> Vec<String> {
        let work = bound_work(self.plans.current.sampler.policy().layout());
        let is_slow = !self.estimator.known && work > BOUND_WORK as f64;
        let slow = is_slow.then(|| format!("each plan takes about {work:.0e} steps, so the run will be very slow; raise `batch`, or use `tracker`"));
        self.estimator.warning().into_iter().chain(self.formulas.warnings()).chain(slow).collect()
    }

    fn save(&self) -> Result<Option<Vec<u8>>> {
        encode(&v1::Optimization {
            totals: self.totals.clone(),
            duels: self.duels.store(),
            model: self.model.save()?,
            current: self.plans.current.store(),
            retired: self.plans.retired().map(Plan::store).collect(),
        })
        .map(Some)
    }

    fn restore(&mut self, saved: &[u8]) -> Result<()> {
        let v1::Optimization { totals, duels, model, current, retired } = decode(saved)?;
        check_saved("totals", &totals, self.totals.len(), -LARGEST_TOTAL..=LARGEST_TOTAL)?;
        self.totals = totals;
        self.duels.restore(&duels)?;
        self.model.restore(&model)?;
        let layout = self.plans.current.sampler.policy().layout().clone();
        let plan = |saved: v1::OptimizationPlan| {
            Plan::restore(&layout, self.formulas.at(saved.first), saved)
        };
        self.plans =
            Plans::new(plan(current)?, retired.into_iter().map(plan).collect::<Result<_>>()?);
        Ok(())
    }
}
