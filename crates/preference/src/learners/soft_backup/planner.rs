//! Making a plan: one backward pass, and one forward.

use mdp_core::support::RawPolicy;
use mdp_core::{Mdp, Passes, Setting};

use super::backup::{Weights, negligible};
use super::plan::{Inputs, Plan};
use super::rates::{Formulas, Rates};

/// What plans are made with.
#[derive(Debug)]
pub(super) struct Planner {
    mdp: Mdp,
    ended_loss: f64,
    pub(super) formulas: Formulas,
    passes: Passes,
    weights: Weights,
}

impl Planner {
    pub(super) fn new(mdp: &Mdp, setting: &Setting, formulas: Formulas) -> Self {
        let (passes, weights) = Default::default();
        Self { mdp: mdp.clone(), ended_loss: setting.ended_loss(), formulas, passes, weights }
    }

    pub(super) fn plan(&mut self, inputs: Inputs) -> Plan {
        let mut plan = Plan::blank(self.mdp.layout(), inputs);
        self.refresh(&mut plan);
        plan
    }

    /// Computes `plan` from its inputs, in its own memory.
    pub(super) fn refresh(&mut self, plan: &mut Plan) {
        let Self { mdp, ended_loss, passes, weights, .. } = self;
        plan.rates = self.formulas.at(plan.inputs.first);
        let Rates { learning_rate, exploration_rate, padding, .. } = plan.rates;
        let (charges, policy) = (&plan.inputs.charges, plan.policy.edit());
        let uniform = exploration_rate / (charges.arms() * charges.arms()) as f64;
        let negligible = negligible(uniform);

        plan.draws.clear();
        passes.backward(mdp, |state, pairs, z| {
            // z = −η·(estimated loss) + P·v.
            charges.add_losses(state, -learning_rate, *ended_loss, z);
            if let [ended] = z {
                plan.draws.set_ended(state);
                return *ended;
            }
            weights.weigh(z, charges.arms(), negligible);
            weights.write_behaviour(exploration_rate, &mut policy[pairs.clone()]);
            plan.draws.set(state, weights, exploration_rate, &policy[pairs]);
            weights.value()
        });
        // The charge's denominator: q(s)·γ/A, and the cap's padding.
        for (chance, reach) in plan.chances.iter_mut().zip(passes.forward(mdp, policy)) {
            *chance = reach * uniform + padding;
        }
    }
}
