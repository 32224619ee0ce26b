//! The `soft-backup` learner.

mod backup;
pub(super) mod plan;
mod planner;
pub(crate) mod rates;

use mdp_core::checkpoint::{check_saved, decode, encode};
use mdp_core::{
    Behaviour, Choice, Episode, Feedback, Learner, LearnerKind, Objective, Options, Random, Result,
    Setting, State, TuningRule, limits,
};

use super::notes::{ChanceNote, PlanNote};
use super::v1;
use crate::estimate::charges::{Charges, Sizes};
use crate::estimate::estimators::two_sided;
use crate::learners::cue::Cue;
use crate::learners::plans::Plans;
use crate::model::pair::Pair;
use plan::{Inputs, Plan};
use planner::Planner;
use rates::{Formulas, SoftBackupOptions};

/// `soft-backup`: the learner for duels with the best regret bound. It needs known transitions.
///
/// It keeps one total estimated loss B(s, i) for each state and arm, and plans by a soft Bellman backup, which is
/// FTRL with the conditional entropy of the policy:
///
/// ```math
/// z(s,(i,j)) = -\frac{\eta}{2}\bigl(B(s,i) + B(s,j)\bigr) + \sum_{s'} P(s' \mid s,(i,j))\, v(s'),
/// \qquad v(s) = \log \sum_a e^{z(s,a)}
/// ```
///
/// In each state it plays a uniform pair with probability γ, and otherwise softmax z. The loser of
/// a uniform pair gets the estimated loss K / (2γ·q(s)). A plan is held for a batch of episodes, during which a
/// step takes constant time. It never needs the number of episodes, and episodes may overlap.
///
/// | tuning | η at episode t | γ | episodes in a batch |
/// |---|---|---|---|
/// | `theory` | (log²A / (SK·t²))^⅓ | min(1, (SK·log A / t)^⅓) / H | SK / (γH²) |
/// | `practical` | 12 times that | that, times H/5 kept within 1 to 1.5 | t/1000, kept within 1 to 8 times that |
///
/// `practical` also caps an estimated loss at 1 / (0.015·η).
///
/// It is in neither paper. Against an oblivious adversary, its regret with `theory` is at most
/// 9.3·H·(SK·log K)^⅓·T^⅔, and no learner can do better by more than a constant and the logarithm.
/// `practical` has the same rate, with a much larger constant in the bound. The manual's page on theory has
/// the proofs, which are our own and aren't peer-reviewed.
pub fn soft_backup() -> LearnerKind {
    LearnerKind::declared("soft-backup", SoftBackup::new)
        .with_summary("A soft Bellman backup on estimated Borda losses: the learner for duels with the best regret bound. It needs known transitions.")
        .with_variant("tuning", TuningRule::Theory)
        .with_variant("restart", 130)
        .with_feedback(Feedback::Duels)
        .with_objective(Objective::Borda)
        .with_stand_ins()
        .with_transitions(|_| true)
        .with_overlap()
        .with_exponent(2.0 / 3.0)
}

pub(super) struct SoftBackup {
    planner: Planner,
    pub(super) charges: Charges,
    pub(super) plans: Plans<Plan>,
    cue: Cue,
}

impl SoftBackup {
    pub(super) fn new(setting: &Setting, options: SoftBackupOptions) -> Result<Self> {
        let mut planner = Planner::new(
            setting.require_transitions()?,
            setting,
            Formulas { sizes: Sizes::new(setting), options: options.checked()? },
        );
        let charges = Charges::new(setting);
        let plan =
            planner.plan(Inputs { first: 0, charges: charges.clone(), open: 0, asked_rate: None });
        Ok(Self { planner, charges, cue: Cue::default(), plans: Plans::new(plan, Vec::new()) })
    }

    /// The number of the first episode after the present plan's batch.
    #[inline(always)]
    pub(super) fn due(&self) -> u64 {
        self.plans.current.inputs.first.saturating_add(self.plans.current.rates.batch)
    }

    /// Makes the plan that starts at the episode numbered `number`. A guard gives its `asked_rate` of
    /// exploration.
    #[inline(never)]
    pub(super) fn replan(&mut self, number: u64, asked_rate: Option<f64>) {
        self.plans.retire();
        let inputs = &mut self.plans.current.inputs;
        inputs.first = number;
        inputs.open = 0;
        inputs.asked_rate = asked_rate;
        inputs.charges.copy_from(&self.charges);
        self.planner.refresh(&mut self.plans.current);
    }

    /// Charges the loser of each uniform pair. An unanswered one has the `imputed` outcome, if any.
    #[inline(never)]
    pub(super) fn charge(&mut self, episode: &Episode, imputed: Option<f64>) {
        let arms = self.charges.arms();
        for step in episode.steps() {
            let Some((ChanceNote(chance), outcome)) =
                ChanceNote::read(step).zip(step.outcome().or(imputed))
            else {
                continue;
            };
            let pair = Pair::from_action(step.action(), arms);
            for (arm, charge) in two_sided(pair, outcome, arms, chance) {
                *self.charges.total_mut(step.state(), arm) += charge;
            }
        }
    }

    /// What it has learned, and the rate that was asked of each plan that has one, the present plan first.
    pub(super) fn store(&self) -> (v1::SoftBackup, Vec<f64>) {
        let stored = |Plan { inputs, .. }: &Plan| v1::SoftBackupPlan {
            first: inputs.first,
            charges: inputs.charges.store(),
            open: inputs.open,
        };
        let learned = v1::SoftBackup {
            charges: self.charges.store(),
            current: stored(&self.plans.current),
            retired: self.plans.retired().map(stored).collect(),
        };
        let plans = std::iter::once(&self.plans.current).chain(self.plans.retired());
        (learned, plans.filter_map(|plan| plan.inputs.asked_rate).collect())
    }

    /// Takes up what [`store`](Self::store) gave, after checking it.
    pub(super) fn take_up(&mut self, learned: v1::SoftBackup, asked_rates: &[f64]) -> Result<()> {
        let v1::SoftBackup { charges, current, retired } = learned;
        self.charges.restore(&charges)?;
        check_saved("rates of exploration", asked_rates, asked_rates.len(), 0.0..=1.0)?;
        let mut asked_rates = asked_rates.iter().copied();
        let mut plan = |v1::SoftBackupPlan { first, charges: saved, open }| -> Result<Plan> {
            let mut charges = self.charges.clone();
            charges.restore(&saved)?;
            limits::check("open episodes in a saved plan", open as f64, limits::EPISODES as usize)?;
            Ok(self.planner.plan(Inputs { first, charges, open, asked_rate: asked_rates.next() }))
        };
        self.plans =
            Plans::new(plan(current)?, retired.into_iter().map(plan).collect::<Result<_>>()?);
        Ok(())
    }
}

impl Learner for SoftBackup {
    #[inline(always)]
    fn begin(&mut self, number: u64, _: &mut Random) -> Result<u64> {
        if number >= self.due() {
            self.replan(number, None);
        }
        Ok(self.plans.begin())
    }

    #[inline(always)]
    fn choose(&mut self, episode: &Episode, state: State, random: &mut Random) -> Result<Choice> {
        let plan = self.plans.of(PlanNote::read(episode))?;
        let drawn = self.cue.draw(&plan.sampler, episode, state, random);
        Ok(plan.noted(state, drawn))
    }

    #[inline(always)]
    fn learn(&mut self, episode: &Episode) -> Result<()> {
        let plan = self.plans.of(PlanNote::read(episode))?;
        let explored = plan.explored;
        if explored {
            ChanceNote::check(episode)?;
        }
        plan.explored &= plan.inputs.open > 1;
        self.plans.close(PlanNote::read(episode))?;
        if explored {
            self.charge(episode, None);
        }
        self.charges.episodes += u64::from(!episode.steps().is_empty());
        Ok(())
    }

    fn skip(&mut self, number: u64, most: u64, random: &mut Random) -> Option<u64> {
        let Plan { rates, sampler, .. } = &self.plans.current;
        let left = self.due().saturating_sub(number);
        let skipped = self.cue.skip(
            rates.exploration_rate,
            sampler.policy().layout().horizon(),
            most.min(left),
            random,
        );
        self.charges.episodes += skipped;
        Some(skipped)
    }

    #[inline(always)]
    fn behaviour(&self) -> Behaviour<'_> {
        Behaviour::Markov(self.plans.current.sampler.policy())
    }

    fn borda_scores(&self, state: State) -> Option<Vec<f64>> {
        self.charges.borda_scores(state)
    }

    fn scheduled(&self) -> Vec<String> {
        self.planner.formulas.options.scheduled()
    }

    fn parameters(&self) -> Options {
        let rates = self.plans.current.rates;
        let parameters =
            self.planner.formulas.options.tuning.parameters().with("batch", rates.batch);
        parameters
            .with("learning_rate", rates.learning_rate)
            .with("exploration_rate", rates.exploration_rate)
    }

    fn save(&self) -> Result<Option<Vec<u8>>> {
        encode(&self.store().0).map(Some)
    }

    fn restore(&mut self, saved: &[u8]) -> Result<()> {
        self.take_up(decode(saved)?, &[])
    }
}
