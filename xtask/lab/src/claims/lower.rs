//! What no learner can do, and what no Markov policy can.

use adversarial_dynamics::{best_history_policy, best_markov_policy};
use advmdp_report::figure;
use lower_bounds::bounds::dynamics_lower;
use mdp_core::{Feedback, Result, ensure};

use super::lab::{Entrant, Instance, Lab, per_seed};
use super::ladder::Ladder;
use super::page::Section;
use super::rates::{DYNAMICS, LOSS, OPTIMIZERS, PREFERENCE, SKIPPING, SLOW_SKIPPING};
use super::verdict::{Claim, Limit};

/// How much gentler than a lower bound's a slope may be.
const ALLOWANCE: f64 = 0.1;
/// For `open-loop-exp3`, whose episodes are slow.
const SHORT_LOSS: Ladder = Ladder { first: 100, ..LOSS };
/// For `dueling-exp3`.
const ONE_STEP: Ladder = Ladder { sizes: [1, 1, 6], first: 1000, ..PREFERENCE };
/// For the learners whose regret varies most between seeds.
const MANY_SEEDS: usize = 48;
const DYNAMICS_EPISODES: u64 = 300_000;

pub(super) fn bounds(lab: &mut Lab) -> Result<Section> {
    let mut section = Section::new(
        "Lower bounds",
        "Any learner has regret Ω(√(HSAT)) on `hard-loss` and Ω((H²SK)^⅓·T^⅔) on `hard-preference` \
         (Pref, Theorems 1 and 2), and at least √(NT)/128 on `hard-dynamics` (Dyn, Theorem 5.2). \
         Measuring our learners can refute such a bound, but can't prove it.",
        format!(
            "The first two bounds are only orders, so the slope in T may be at most {ALLOWANCE} \
             below theirs. The instances, gaps and seeds are those of [Numeric losses](losses.md), \
             [Preferences](preferences.md) and [Adversarial transitions](dynamics.md), except that on `hard-loss`, `ucbvi`, `psrl` and `context-tracker` have {MANY_SEEDS} seeds, `tracker` ends at T = 10⁷, and \
             `open-loop-exp3` has {SHORT_LOSS}. `dueling-exp3` and `thompson` play one step, which Theorem 2 \
             doesn't cover: {ONE_STEP}. The third bound has a constant, so its level is tested, at \
             T = {}. Each control keeps to a single gap, at which the bound needn't hold.",
            figure(DYNAMICS_EPISODES as f64)
        ),
    );
    let [of_losses, of_duels] = [Feedback::Losses, Feedback::Duels].map(Entrant::all);
    let idle = no_gentler(lab, LOSS, &Entrant::uniform(), 0.5)?;
    for entrant in &of_losses {
        let ladder = match entrant.kind.as_str() {
            "open-loop-exp3" => SHORT_LOSS,
            "ucbvi" | "psrl" | "context-tracker" => Ladder { seeds: MANY_SEEDS, ..LOSS },
            _ => LOSS,
        };
        section.claims.push(no_gentler(lab, ladder, entrant, 0.5)?.beside(&idle));
    }
    let widest = Ladder { gaps: 1, ..LOSS };
    section.claims.push(no_gentler(lab, widest, &Entrant::new("ucbvi"), 0.5)?.control_if(true));
    let idle = no_gentler(lab, PREFERENCE, &Entrant::uniform(), 2.0 / 3.0)?;
    for entrant in &of_duels {
        let ladder = match entrant.kind.as_str() {
            _ if entrant.is_bandit() => ONE_STEP,
            "policy-optimization" if *entrant == Entrant::new("policy-optimization") => {
                SLOW_SKIPPING
            }
            "policy-optimization" | "tracker" => OPTIMIZERS,
            _ => SKIPPING,
        };
        section.claims.push(no_gentler(lab, ladder, entrant, 2.0 / 3.0)?.beside(&idle));
    }
    let idle = above_bound(lab, DYNAMICS, &Entrant::uniform())?;
    for entrant in &of_losses {
        section.claims.push(above_bound(lab, DYNAMICS, entrant)?.beside(&idle));
    }
    let narrow = Ladder { widest_gap: 1e-5, gaps: 1, ..DYNAMICS };
    section.claims.push(above_bound(lab, narrow, &Entrant::new("ad-ftrl"))?.control_if(true));
    Ok(section)
}

fn place(ladder: Ladder) -> String {
    match ladder.gaps {
        1 => format!("`{}` at {} alone", ladder.kind, ladder.gaps_in_words()),
        _ => format!("`{}`", ladder.kind),
    }
}

fn no_gentler(lab: &mut Lab, ladder: Ladder, entrant: &Entrant, exponent: f64) -> Result<Claim> {
    let what = format!("grows at least as T^{exponent:.2} on {} (slope)", place(ladder));
    Ok(ladder.climb(lab, entrant)?.slope_claim(&what, Limit::AtLeast(exponent - ALLOWANCE)))
}

fn above_bound(lab: &mut Lab, ladder: Ladder, entrant: &Entrant) -> Result<Claim> {
    let [horizon, width, actions] = ladder.sizes;
    let bound = dynamics_lower(horizon, width, actions, DYNAMICS_EPISODES);
    ensure!(bound.applies(), "Theorem 5.2 needs {}", bound.conditions());
    Ok(Claim::new(
        format!("{entrant}: is above {} on {} (regret ÷ bound)", bound.formula(), place(ladder)),
        ladder.worst(lab, entrant, DYNAMICS_EPISODES)?.over(bound.value()),
        Limit::AtLeast(1.0),
    ))
}

pub(super) fn memory(lab: &mut Lab) -> Result<Section> {
    const EPISODES: u64 = 100_000;
    const SEEDS: usize = 8;
    let mut section = Section::new(
        "Markov and history-dependent policies",
        "When transitions change, a policy that remembers its episode can beat every Markov policy \
         by a constant in each episode (Dyn, Figure 1).",
        format!(
            "`history-example`. The best policy of each class is found exactly. A learner has closed \
             the gap between them if its regret per episode, over T = {} and {SEEDS} seeds, is at \
             most a tenth of it. The controls are the learners that have no such memory.",
            figure(EPISODES as f64)
        ),
    );
    let example = lower_bounds::history_example()?;
    let worlds = example.worlds();
    let weighted: Vec<_> =
        worlds.counts(EPISODES).into_iter().zip(worlds.worlds().iter().cloned()).collect();
    let gap = best_markov_policy(&weighted)?.value - best_history_policy(&weighted)?.value;
    section.claims.push(Claim::exact(
        "The best Markov policy loses 2/5 per episode more than the best with memory".to_owned(),
        gap,
        Limit::AtLeast(0.4 - 1e-12),
    ));
    let kinds = [
        ("ad-ftrl", false),
        ("ucbvi", true),
        ("ad-md", false),
        ("o-reps", true),
        ("open-loop-exp3", true),
    ];
    for (kind, is_control) in kinds.into_iter().take(if lab.quick { 2 } else { kinds.len() }) {
        let entrant = Entrant::new(kind);
        let regrets = lab.regrets(&Instance::new("history-example"), &entrant, EPISODES, SEEDS)?;
        let claim = Claim::new(
            format!("{entrant}: closes that gap (regret per episode)"),
            per_seed(regrets.iter().map(|regret| regret / EPISODES as f64)),
            Limit::AtMost(gap / 10.0),
        );
        section.claims.push(claim.control_if(is_control));
    }
    Ok(section)
}
