//! The `soft-backup` learner.

mod plan;
mod rates;

use mdp_core::checkpoint::{decode, encode};
use mdp_core::support::Tuning;
use mdp_core::{
    Behaviour, Choice, Episode, Feedback, Learner, LearnerKind, Options, Random, Result, Setting,
    State,
};

use crate::charges::{Charges, Sizes};
use crate::estimators::two_sided;
use crate::plans::Plans;
use crate::{Pair, keys};
use plan::{Basis, Plan, Planner};
use rates::Formulas;

/// `soft-backup`: the recommended learner for duels with known transitions.
///
/// It keeps one charge B(s, i) for each state and arm, and plans by a soft Bellman backup, which is
/// FTRL with the conditional entropy of the policy:
///
/// ```math
/// z(s,(i,j)) = -\frac{\eta}{2}\bigl(B(s,i) + B(s,j)\bigr) + \sum_{s'} P(s' \mid s,(i,j))\, v(s'),
/// \qquad v(s) = \log \sum_a e^{z(s,a)}
/// ```
///
/// In each state it plays a uniform pair with probability γ, and otherwise softmax z. The loser of
/// a uniform pair is charged K / (2γ·q(s)). A plan is held for a batch of episodes, during which a
/// step takes constant time. It never needs the number of episodes, and episodes may overlap.
///
/// | tuning | η at episode t | γ | episodes in a batch |
/// |---|---|---|---|
/// | `theory` | (log²A / (SK·t²))^⅓ | min(1, (SK·log A / t)^⅓) / H | SK / (γH²) |
/// | `practical` | 12 times that | that, times H/5 kept within 1 to 1.5 | t/1000, kept within 1 to 8 times that |
///
/// `practical` also caps a charge at 1 / (0.015·η).
///
/// It is in neither paper. Its regret bound, O((H³SK·log K)^⅓·T^⅔) against an oblivious adversary,
/// is our own derivation and not a reviewed theorem.
pub fn soft_backup() -> LearnerKind {
    LearnerKind::new("soft-backup", SoftBackup::new)
        .with_summary("A soft Bellman backup on Borda charges: the recommended learner for duels with known transitions.")
        .with_key(Tuning::key())
        .with_key(keys::learning_rate())
        .with_key(keys::exploration_rate())
        .with_key(keys::batch())
        .with_feedback(Feedback::Duels)
        .with_transitions(|_| true)
        .with_overlap()
        .with_exponent(2.0 / 3.0)
}

struct SoftBackup {
    planner: Planner,
    charges: Charges,
    plans: Plans<Plan>,
}

impl SoftBackup {
    fn new(setting: &Setting, options: &Options) -> Result<Self> {
        let mut planner = Planner::new(
            setting.require_transitions()?,
            setting,
            Formulas::new(Sizes::new(setting), options),
        );
        let charges = Charges::new(setting);
        let plan = planner.plan(Basis { first: 0, charges: charges.clone(), open: 0 });
        Ok(Self { planner, charges, plans: Plans::new(plan, Vec::new()) })
    }

    #[inline(never)]
    fn replan(&mut self, number: u64) {
        self.plans.retire();
        let basis = &mut self.plans.current.basis;
        (basis.first, basis.open) = (number, 0);
        basis.charges.copy_from(&self.charges);
        self.planner.refresh(&mut self.plans.current);
    }

    /// Charges the loser of each uniform pair.
    #[inline(never)]
    fn charge(&mut self, episode: &Episode) {
        let arms = self.charges.arms();
        for step in episode.steps().iter().filter(|step| step.note() > 0.0) {
            let Some(outcome) = step.outcome() else { continue };
            let pair = Pair::from_action(step.action(), arms);
            for (arm, charge) in two_sided(pair, outcome, arms, step.note()) {
                *self.charges.total_mut(step.state(), arm) += charge;
            }
        }
    }
}

impl Learner for SoftBackup {
    #[inline(always)]
    fn begin(&mut self, number: u64, _: &mut Random) -> Result<u64> {
        if number.saturating_sub(self.plans.current.basis.first) >= self.plans.current.rates.batch {
            self.replan(number);
        }
        Ok(self.plans.begin())
    }

    #[inline(always)]
    fn choose(&mut self, episode: &Episode, state: State, random: &mut Random) -> Result<Choice> {
        Ok(self.plans.of(episode)?.choose(state, random))
    }

    #[inline(always)]
    fn learn(&mut self, episode: &Episode) -> Result<()> {
        let plan = self.plans.of(episode)?;
        let explored = plan.explored;
        plan.explored &= plan.basis.open > 1;
        self.plans.close(episode)?;
        if explored {
            self.charge(episode);
        }
        self.charges.episodes += u64::from(!episode.steps().is_empty());
        Ok(())
    }

    #[inline(always)]
    fn behaviour(&self) -> Behaviour<'_> {
        Behaviour::Markov(&self.plans.current.policy)
    }

    fn borda_scores(&self, state: State) -> Option<Vec<f64>> {
        self.charges.borda_scores(state)
    }

    fn parameters(&self) -> Options {
        let rates = self.plans.current.rates;
        let parameters =
            Tuning::parameters(self.planner.formulas.theory).with("batch", rates.batch);
        parameters
            .with("learning_rate", rates.learning_rate)
            .with("exploration_rate", rates.exploration_rate)
    }

    fn save(&self) -> Result<Option<Vec<u8>>> {
        let retired: Vec<&Basis> = self.plans.retired().map(|plan| &plan.basis).collect();
        encode(&(&self.charges, &self.plans.current.basis, retired)).map(Some)
    }

    fn restore(&mut self, saved: &[u8]) -> Result<()> {
        let (charges, current, retired): (Charges, Basis, Vec<Basis>) = decode(saved)?;
        self.charges.restore(&charges)?;
        let mut plan = |saved: Basis| -> Result<Plan> {
            let mut charges = self.charges.clone();
            charges.restore(&saved.charges)?;
            mdp_core::ensure!(
                saved.open <= mdp_core::limits::EPISODES,
                "a saved plan can't be right"
            );
            Ok(self.planner.plan(Basis { charges, ..saved }))
        };
        self.plans =
            Plans::new(plan(current)?, retired.into_iter().map(plan).collect::<Result<_>>()?);
        Ok(())
    }
}
