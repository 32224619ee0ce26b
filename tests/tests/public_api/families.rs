//! `occupancy`, `preference`, `adversarial-dynamics` and `lower-bounds`.

use std::fmt::Debug;
use std::hash::Hash;
use std::ops::RangeInclusive;

use adversarial_dynamics::{ChangingWorlds, HistoryPolicy, ValueEstimate};
use lower_bounds::HardDynamics;
use lower_bounds::bounds::{self, Bound};
use mdp_core::{
    Action, Agent, Behaviour, Environment, Episode, Layout, LearnerKind, Mdp, Optimum, Options,
    Policy, Random, Result, Setting, State, Table, World, Worlds,
};
use occupancy::{
    ConfidenceBox, Convergence, EntropySolver, FlowConstraint, LinearProgram, Solution,
    TransitionCounts, Variable,
};
use preference::{Arm, Duel, DuelTableBuilder, Live, Pair, PreferenceMatrix, Vote, estimators};

use crate::implements;

fn traits() {
    implements!((Clone + Debug + Send + Sync): ConfidenceBox, DuelTableBuilder, EntropySolver, LinearProgram, Solution, TransitionCounts);
    implements!((Clone + Debug + PartialEq + Send + Sync): Duel, FlowConstraint, PreferenceMatrix);
    implements!((Copy + Debug + PartialEq): Bound, Convergence, ValueEstimate, Variable, Vote<'static>);
    implements!((Copy + Debug + Eq + Hash): Arm, Pair);
    implements!((Clone + Debug + Environment): ChangingWorlds, HardDynamics);
    implements!((Debug + Send + TryFrom<Agent>): Live);
}

fn learners() {
    let _: [fn() -> Vec<LearnerKind>; 3] =
        [occupancy::learners, preference::learners, adversarial_dynamics::learners];
    let _: [fn() -> LearnerKind; 10] = [
        occupancy::o_reps,
        preference::soft_backup,
        preference::global,
        preference::policy_optimization,
        preference::dueling_exp3,
        preference::explore_then_commit,
        adversarial_dynamics::ad_ftrl,
        adversarial_dynamics::ad_md,
        adversarial_dynamics::ucbvi,
        adversarial_dynamics::open_loop_exp3,
    ];
}

fn entropy(convergence: Convergence) {
    let _: fn(&Mdp) -> Result<EntropySolver> = EntropySolver::new;
    let _: [fn(&mut EntropySolver, &[f64]) -> Result<Convergence>; 2] =
        [EntropySolver::solve, EntropySolver::project];
    let _: fn(&EntropySolver) -> &Policy = EntropySolver::policy;
    let _: fn(&EntropySolver) -> &[f64] = EntropySolver::occupancy;
    let _: (usize, f64) = (convergence.steps, convergence.residual);
}

fn linear_programs(
    program: &mut LinearProgram,
    solution: Solution,
    flow: FlowConstraint,
) -> Result<()> {
    let _: usize = LinearProgram::COEFFICIENTS;
    let _: fn(&Mdp) -> Result<LinearProgram> = LinearProgram::new;
    let _: fn(&mut LinearProgram, f64, RangeInclusive<f64>) -> Result<Variable> =
        LinearProgram::variable;
    let _: fn(Variable) -> usize = Variable::index;
    let variable = program.variable(0.0, 0.0..=1.0)?;
    let _: &mut LinearProgram =
        program.budget(&[0.0], 1.0)?.constrain(&[0.0], &[(variable, 1.0)], 0.0..=1.0)?;
    let _: fn(&LinearProgram) -> Result<bool> = LinearProgram::is_feasible;
    let _: [fn(&LinearProgram, &[f64]) -> Result<Solution>; 2] =
        [LinearProgram::minimise, LinearProgram::project_l1];
    let _: (f64, Vec<f64>, Policy, Vec<f64>) =
        (solution.value, solution.occupancy, solution.policy, solution.variables);
    let _: fn(&Mdp) -> Result<Vec<FlowConstraint>> = occupancy::flow_constraints;
    let _: (State, Vec<(usize, f64)>, f64) = (flow.state, flow.terms, flow.total);
    let _: fn(&Mdp, &[f64]) -> Result<f64> = occupancy::violation;
    Ok(())
}

fn confidence(layout: &Layout) {
    let _: Result<ConfidenceBox> =
        ConfidenceBox::new(layout, |_: State, _: Action, _: State| (0.0, 1.0));
    let _: fn(&TransitionCounts, u64, f64) -> Result<ConfidenceBox> = ConfidenceBox::from_counts;
    let _: fn(&ConfidenceBox) -> &Layout = ConfidenceBox::layout;
    let _: fn(&ConfidenceBox, State, Action, State) -> Option<(f64, f64)> = ConfidenceBox::interval;
    let _: fn(&ConfidenceBox, &Mdp) -> bool = ConfidenceBox::contains;
    let _: [fn(&ConfidenceBox, &Policy) -> Result<Vec<f64>>; 2] =
        [ConfidenceBox::upper_occupancy, ConfidenceBox::lower_occupancy];
    let _: fn(&ConfidenceBox, &[f64]) -> Result<Vec<f64>> = ConfidenceBox::greatest_expectations;
    let _: fn(&Layout) -> Result<TransitionCounts> = TransitionCounts::new;
    let _: fn(&mut TransitionCounts, State, Action, State) -> Result<()> = TransitionCounts::record;
    let _: fn(&TransitionCounts, State, Action) -> u64 = TransitionCounts::visits;
    let _: fn(&TransitionCounts, State, Action, State) -> u64 = TransitionCounts::count;
    let _: fn(&TransitionCounts) -> bool = TransitionCounts::is_epoch_over;
    let _: fn(&mut TransitionCounts) = TransitionCounts::start_epoch;
}

fn matrices() {
    let _ = Pair { left: Arm::new(0), right: Arm::new(Arm::new(1).index()) };
    let _: fn(Action, usize) -> Pair = Pair::from_action;
    let _: fn(Pair, usize) -> Action = Pair::action;
    let _: fn(usize, &[f64]) -> Result<PreferenceMatrix> = PreferenceMatrix::new;
    let _: Result<PreferenceMatrix> = PreferenceMatrix::from_fn(2, |_: Arm, _: Arm| 0.5);
    let _: fn(&[f64]) -> Result<PreferenceMatrix> = PreferenceMatrix::bradley_terry;
    let _: fn(&PreferenceMatrix) -> usize = PreferenceMatrix::arms;
    let _: fn(&PreferenceMatrix) -> &[f64] = PreferenceMatrix::probabilities;
    let _: fn(&PreferenceMatrix, Arm, Arm) -> f64 = PreferenceMatrix::probability;
    let _: [fn(&PreferenceMatrix) -> Vec<f64>; 2] =
        [PreferenceMatrix::borda_scores, PreferenceMatrix::losses];
    let _: [fn(&PreferenceMatrix) -> Vec<Arm>; 2] =
        [PreferenceMatrix::borda_winners, PreferenceMatrix::copeland_winners];
    let _: fn(&PreferenceMatrix) -> Option<Arm> = PreferenceMatrix::condorcet_winner;
    let _: fn(&PreferenceMatrix) -> Result<Vec<f64>> = PreferenceMatrix::von_neumann_winner;
    let _: fn(Pair, f64, usize, f64) -> (Arm, f64) = estimators::one_sided;
    let _: fn(Pair, f64, usize, f64) -> [(Arm, f64); 2] = estimators::two_sided;
}

fn preference_worlds(mdp: &Mdp, matrix: &PreferenceMatrix, random: &mut Random) -> Result<()> {
    let _: World = preference::duel_world(mdp, Some(0.5), |_: State| Ok(matrix))?;
    let _: World = preference::duel_world(mdp, None, |_: State| Ok(matrix.clone()))?;
    let _: fn(&Mdp, usize, u64, &mut Random) -> Result<Worlds> = preference::random_preference;
    let _: Box<dyn Environment> =
        Box::new(preference::adaptive_preference(mdp, 1_usize, 1_u64, 1_u64, random)?);
    let _: fn(usize, usize, u64) -> Result<Worlds> = preference::lock;
    let mut builder = DuelTableBuilder::new();
    builder.at_line(1_u64).add("state", "left", "right", Some("next"), 1.0)?;
    let _: Table = builder.build(&["left", "right"])?;
    Ok(())
}

fn live(live: &Live, duel: Duel) -> Result<()> {
    let _: fn(&Table, &[(&str, f64)], usize, Option<f64>) -> Result<Setting> =
        preference::known_setting;
    let _: fn(&[&str], &[(&str, f64)], &[&[&str]], Option<f64>) -> Result<Setting> =
        preference::unknown_setting;
    let _: fn(&LearnerKind, &Setting, &Options, u64) -> Result<Live> = Live::new;
    let _: fn(&Live) -> &Agent = Live::agent;
    let _: fn(&mut Live) -> Result<Episode> = Live::begin;
    let _: fn(&mut Live, &mut Episode, &str) -> Result<Duel> = Live::ask;
    let _: (usize, String, String) = (duel.step, duel.left, duel.right);
    let _ = [Vote::Winner("left"), Vote::Tie, Vote::NoAnswer];
    let _: fn(&Live, &mut Episode, usize, Vote<'_>) -> Result<()> = Live::report;
    let _: fn(&mut Live, &mut Episode) -> Result<()> = Live::end;
    let _: fn(&mut Live, &Episode) -> Result<()> = Live::finish;
    let _: fn(&mut Live, u64) -> Result<usize> = Live::abandon_before;
    let _: Option<(&str, &str)> = live.best_pair(0_usize, "state")?;
    let _: Option<Vec<(&str, f64)>> = live.borda_scores(0_usize, "state")?;
    let (_, episodes): (Live, Vec<Episode>) = Live::load("path")?;
    live.save("path", &episodes)
}

fn dynamics(estimate: ValueEstimate) {
    use adversarial_dynamics::limits::*;
    let _: [usize; 4] = [HISTORIES, COMPARATOR_NUMBERS, COMPARATOR_WORK, MARKOV_SEARCH];
    let _: fn(&[(f64, World)]) -> Result<Optimum<HistoryPolicy>> =
        adversarial_dynamics::best_history_policy;
    let _: fn(&[(f64, World)]) -> Result<Optimum> = adversarial_dynamics::best_markov_policy;
    let _: fn(Worlds) -> Result<ChangingWorlds> = ChangingWorlds::new;
    let _: fn(&ChangingWorlds) -> &Worlds = ChangingWorlds::worlds;
    let _: fn(Behaviour<'_>, &[Episode]) -> Result<ValueEstimate> =
        adversarial_dynamics::estimate_value;
    let _: (f64, Option<f64>, f64) =
        (estimate.value, estimate.standard_error, estimate.effective_episodes);
    let _: fn(&Mdp, usize, u64, &mut Random) -> Result<Worlds> = adversarial_dynamics::random_loss;
}

fn hard_instances() {
    let _: [fn(usize, usize, usize, f64, u64) -> Result<Worlds>; 2] =
        [lower_bounds::hard_loss, lower_bounds::hard_preference];
    let _: fn(usize, usize, usize, f64, u64) -> Result<HardDynamics> = lower_bounds::hard_dynamics;
    let _: fn(&HardDynamics, &[State]) -> Result<Action> = HardDynamics::hidden_action;
    let _: fn() -> Result<ChangingWorlds> = lower_bounds::history_example;
    let _: [fn(usize, usize, usize, u64) -> f64; 3] = [
        lower_bounds::hard_loss_gap,
        lower_bounds::hard_preference_gap,
        lower_bounds::hard_dynamics_gap,
    ];
    let _: [fn(usize, usize, usize, u64) -> Bound; 8] = [
        bounds::loss_lower,
        bounds::loss_upper,
        bounds::preference_lower,
        bounds::global_upper,
        bounds::policy_optimization_upper,
        bounds::unknown_transitions_upper,
        bounds::dynamics_lower,
        bounds::dynamics_upper,
    ];
    let _: fn(&Bound) -> f64 = Bound::value;
    let _: [fn(&Bound) -> bool; 2] = [Bound::is_explicit, Bound::applies];
    let _: [fn(&Bound) -> &str; 2] = [Bound::formula, Bound::conditions];
}
