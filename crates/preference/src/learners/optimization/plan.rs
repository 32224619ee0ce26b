//! A plan: the policy for a batch of episodes, with its occupancy and its bonus.

use mdp_core::support::{AliasTable, AliasTables, RawPolicy, check_distribution};
use mdp_core::{Action, Choice, Layout, Policy, Random, Result, State, ensure, limits, softmax};

use super::assessment::Assessment;
use super::model::Model;
use super::rates::Rates;
use crate::learners::cue::quiet;
use crate::learners::notes::{ExploredNote, PlanNote};
use crate::learners::plans::Batch;
use crate::learners::v1;

/// Above any bonus that the options allow.
const LARGEST_BONUS: f64 = 1e18;

#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub(super) assessment: Assessment,
    pub(super) rates: Rates,
    /// π°, exploration included.
    pub(super) policy: Policy,
    /// Each state's draw: one of its actions by π̃, or the index after them to explore.
    tables: AliasTables,
    draws: Vec<AliasTable>,
    indices: Vec<u32>,
    chances: Vec<f64>,
}

impl Batch for Plan {
    #[inline(always)]
    fn name(&self) -> PlanNote {
        PlanNote(self.assessment.first)
    }

    #[inline(always)]
    fn open(&mut self) -> &mut u64 {
        &mut self.assessment.open
    }
}

impl Plan {
    /// The memory for a plan.
    pub(super) fn blank(layout: &Layout) -> Self {
        let (pairs, reach) = (vec![0.0; layout.pair_count()], vec![0.0; layout.state_count()]);
        Self {
            assessment: Assessment {
                first: 0,
                open: 0,
                owed: 0,
                weights: pairs.clone(),
                reach,
                bonus: pairs,
            },
            rates: Rates::default(),
            policy: Policy::uniform(layout),
            tables: AliasTables::default(),
            draws: vec![],
            indices: (0..=layout.max_actions() as u32).collect(),
            chances: vec![],
        }
    }

    /// Becomes the plan that starts at the episode numbered `first`: π̃ ∝ exp(−η·`totals`).
    pub(super) fn refresh(&mut self, first: u64, rates: Rates, totals: &[f64], model: &mut Model) {
        (self.assessment.first, self.assessment.open, self.rates) = (first, 0, rates);
        let (layout, weights) = (self.policy.layout(), &mut self.assessment.weights);
        for (weight, total) in weights.iter_mut().zip(totals) {
            *weight = -rates.learning_rate * total;
        }
        for state in layout.states() {
            softmax(&mut weights[layout.pairs(state)]);
        }
        self.add_exploration();
        model.assess(&self.policy, rates, &mut self.assessment);
    }

    /// π° = (1 − γ)·π̃ + γ/A, and the tables that draw from it.
    fn add_exploration(&mut self) {
        let (layout, rate) = (self.policy.layout().clone(), self.rates.exploration_rate);
        let policy = self.policy.edit();
        self.tables.clear();
        self.draws.clear();
        for pairs in layout.states().map(|state| layout.pairs(state)) {
            let actions = pairs.len();
            let rate = if actions > 1 { rate } else { 0.0 };
            self.chances.clear();
            self.chances
                .extend(self.assessment.weights[pairs.clone()].iter().map(|p| (1.0 - rate) * p));
            for (probability, chance) in policy[pairs].iter_mut().zip(&self.chances) {
                *probability = chance + rate / actions as f64;
            }
            self.chances.extend((actions > 1).then_some(rate));
            self.draws.push(self.tables.push(&self.indices[..self.chances.len()], &self.chances));
        }
    }

    #[inline(always)]
    pub(super) fn choose(&self, state: State, random: &mut Random) -> Choice {
        let probabilities = self.policy.at(state);
        let drawn = self.tables.draw(self.draws[state.index()], random.bits()) as usize;
        let explores = drawn == probabilities.len();
        let action = if explores { random.below(drawn) } else { drawn };
        ExploredNote(explores).on(Choice::new(Action::new(action), probabilities[action]))
    }

    /// A step that is known to explore, or known not to. An ended state has nothing to explore.
    #[inline(never)]
    pub(super) fn choose_given(&self, explores: bool, state: State, random: &mut Random) -> Choice {
        let probabilities = self.policy.at(state);
        if !explores || probabilities.len() == 1 {
            return quiet(|| self.choose(state, random));
        }
        let action = random.below(probabilities.len());
        ExploredNote(true).on(Choice::new(Action::new(action), probabilities[action]))
    }

    /// Takes M from `totals`, once for each episode that is owed it.
    pub(super) fn pay_bonuses(&mut self, totals: &mut [f64]) {
        let owed = std::mem::take(&mut self.assessment.owed) as f64;
        totals
            .iter_mut()
            .zip(&self.assessment.bonus)
            .for_each(|(total, bonus)| *total -= owed * bonus);
    }

    pub(super) fn store(&self) -> v1::OptimizationPlan {
        let Assessment { first, open, owed, weights, reach, bonus } = self.assessment.clone();
        v1::OptimizationPlan { first, open, owed, weights, reach, bonus }
    }

    /// The plan of a saved assessment, after checking it.
    pub(super) fn restore(
        layout: &Layout,
        rates: Rates,
        saved: v1::OptimizationPlan,
    ) -> Result<Self> {
        let v1::OptimizationPlan { first, open, owed, weights, reach, bonus } = saved;
        let assessment = Assessment { first, open, owed, weights, reach, bonus };
        let within = |values: &[f64], count: usize, most: f64| {
            values.len() == count && values.iter().all(|value| (0.0..=most).contains(value))
        };
        let plausible = assessment.first.max(assessment.open).max(assessment.owed)
            <= limits::EPISODES
            && within(&assessment.weights, layout.pair_count(), 1.0)
            && within(&assessment.reach, layout.state_count(), 2.0)
            && within(&assessment.bonus, layout.pair_count(), LARGEST_BONUS);
        ensure!(plausible, Checkpoint, "a saved plan can't be right");
        for state in layout.states() {
            check_distribution(&assessment.weights[layout.pairs(state)])?;
        }
        let mut plan = Self { assessment, rates, ..Self::blank(layout) };
        plan.add_exploration();
        Ok(plan)
    }
}
