//! What release 2 added.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use adversarial_dynamics::{ChangingWorlds, PastWorlds};
use advmdp_arena::{Arena, ArenaOptions, Ask, Change, Context, Standing};
use advmdp_experiment::{Catalogue, Estimate, Experiment, Results, Spec, Summary};
use advmdp_formats::{Board, PreferenceOptions, Preferences, Ranked, Ranking, Scale};
use mdp_core::{
    Action, Agent, Behaviour, ContextPolicy, Environment, ErrorKind, Layout, Learner, LearnerKind,
    Mdp, Objective, Optimum, Options, Passes, Policy, Process, Random, Result, Run, Setting, State,
    Table, Tuning, TuningRule, Units, Unrolled, World, Worlds,
};
use preference::{Arm, Pair, Posterior, PreferenceModel, Ratings, Tally, Uncertainty, Vote};

use crate::implements;

fn learners_and_environments() {
    let _: [fn() -> LearnerKind; 9] = [
        preference::tracker,
        preference::thompson,
        preference::double_thompson,
        preference::rucb,
        preference::rex3,
        occupancy::uob_reps,
        occupancy::dilated_bonus,
        adversarial_dynamics::psrl,
        adversarial_dynamics::context_tracker,
    ];
    let _ = |mdp: &Mdp, random: &mut Random| -> Result<Box<dyn Environment>> {
        Ok(Box::new(preference::drifting_preference(mdp, 1.0, 1_u64, random)?))
    };
    let _: fn(&World) -> Result<World> = preference::condorcet_world;
    let _ = |inner: Box<dyn Environment>| -> Result<Box<dyn Environment>> {
        Ok(Box::new(preference::condorcet(inner)?))
    };
    let _: fn(usize, usize) -> Result<Worlds> = adversarial_dynamics::riverswim;
    let _: fn(usize, u64) -> Result<Worlds> = adversarial_dynamics::deep_sea;
    let _: fn(usize, usize) -> Result<ChangingWorlds> = adversarial_dynamics::signposts;
    let _: fn() -> PastWorlds = PastWorlds::new;
    let _: fn(&mut dyn Environment, u64) -> Result<PastWorlds> = PastWorlds::of;
    let _: fn(&mut PastWorlds, &World, f64) -> Result<()> = PastWorlds::add;
    let _: fn(&PastWorlds) -> Result<f64> = PastWorlds::best_loss;
    let _: fn(&Mdp, &[f64], Option<f64>) -> Result<Optimum> = occupancy::solve;
    let _: [usize; 2] =
        [adversarial_dynamics::limits::CONTEXT_CELLS, adversarial_dynamics::limits::CONTEXT_PAIRS];
}

fn what_a_learner_can_use<L: Learner, E: Environment, P: Process>() {
    let _: fn(&mut L, u64, u64, &mut Random) -> Option<u64> = L::skip;
    let _: fn(&L) -> Vec<String> = L::scheduled;
    let _: (fn(&L) -> u32, fn(&L, u32, &[u8]) -> Result<Vec<u8>>) = (L::saved_version, L::migrate);
    let _: (fn(&E) -> u32, fn(&E, u32, &[u8]) -> Result<Vec<u8>>) = (E::saved_version, E::migrate);
    let _: (fn(&E) -> f64, fn(&P) -> Option<f64>) = (E::loss_offset, P::least_loss);
    let _: fn(&mut Random, f64) -> u64 = Random::failures;
    let _: (fn(&mut [f64]) -> f64, fn(&[f64]) -> f64) = (mdp_core::softmax, mdp_core::log_sum_exp);
    let _: fn(&Options) -> Result<()> = Options::parse;
    let _: fn(&Setting, TuningRule) -> Result<Tuning> = Tuning::new;
    let _: (fn(&Tuning) -> TuningRule, fn(&Tuning) -> bool, fn(&Tuning, u64) -> f64) =
        (Tuning::rule, Tuning::is_theory, Tuning::episodes);
    let _: (mdp_core::Key, Options, TuningRule) =
        (TuningRule::key(), TuningRule::Practical.parameters(), TuningRule::Theory);
    let _ = |mdp: &Mdp, numbers: &[f64]| -> [Vec<f64>; 3] {
        let mut passes = Passes::default();
        let backward =
            passes.backward(mdp, |_: State, _: Range<usize>, next: &mut [f64]| next[0]).to_vec();
        [
            backward,
            passes.values(mdp, numbers, numbers).to_vec(),
            passes.forward(mdp, numbers).to_vec(),
        ]
    };
    let _: fn(&LearnerKind, &Setting, &Options) -> Result<Box<dyn Learner>> = LearnerKind::learner;
    let _: fn(LearnerKind) -> LearnerKind = LearnerKind::with_stand_ins;
    let _: fn(LearnerKind, Objective) -> LearnerKind = LearnerKind::with_objective;
    let _: fn(&LearnerKind) -> Option<Objective> = LearnerKind::objective;
    let _ = [Objective::Borda, Objective::Condorcet];
}

fn runs_and_agents(policy: &ContextPolicy) {
    let _ = Behaviour::Contexts(policy);
    let _: fn(&ContextPolicy, &[(State, Action)], State) -> Result<Vec<f64>> = ContextPolicy::at;
    let _: fn(&ContextPolicy) -> &Layout = ContextPolicy::layout;
    let _: (fn(Run) -> Result<Run>, fn(&Run) -> bool) =
        (Run::with_fast_forward, Run::is_fast_forwarded);
    let _: [fn(&Run) -> Option<&[(u64, f64)]>; 2] = [Run::dynamic_curve, Run::loss_curve];
    let _: (fn(&Agent) -> Result<Policy>, fn(&Agent) -> Vec<String>) =
        (Agent::policy, Agent::scheduled);
    let _: fn(&[&str], &[(&str, f64)], &[&[&str]], Units, bool) -> Result<Setting> =
        Setting::numeric;
    let _: fn(Setting, Units) -> Result<Setting> = Setting::with_units;
    let _: fn(&Table, bool) -> Units = Table::units;
    let _: fn(&Unrolled, f64) -> Result<Vec<Vec<f64>>> = Unrolled::discounted_losses;
    let _: fn(f64) -> Result<usize> = Unrolled::horizon_for;
    let _: fn(&Table, &[(&str, f64)], usize, f64) -> Result<mdp_core::Optimum> = Table::optimum;
    let _ = [ErrorKind::UnknownTicket, ErrorKind::ExpiredTicket, ErrorKind::AlreadyVoted];
    let _: f64 = mdp_core::limits::TOTAL_LOSS;
}

fn models_and_ratings(uncertainty: Uncertainty) {
    let _: fn(usize) -> Result<PreferenceModel> = PreferenceModel::new;
    let _: fn(&mut PreferenceModel) -> Result<Arm> = PreferenceModel::add_arm;
    let _: fn(&mut PreferenceModel, Pair, f64) -> Result<Option<Arm>> = PreferenceModel::observe;
    let _: fn(&mut PreferenceModel) -> &Posterior = PreferenceModel::fit;
    let _ = |model: &PreferenceModel| -> (usize, f64, u64, usize) {
        (model.arms(), model.duels(), model.alarms(), PreferenceModel::ARMS)
    };
    let _: fn(&Posterior) -> &[f64] = Posterior::borda_scores;
    let _: [fn(&Posterior, Arm, Arm) -> f64; 2] = [Posterior::covariance, Posterior::probability];
    let _: fn(Pair, f64, f64, f64) -> Tally = Tally::new;
    let _: fn(usize, Vec<Tally>) -> Result<Ratings> = Ratings::fit;
    let _: fn(&Ratings) -> Result<Uncertainty> = Ratings::uncertainty;
    let _ = |ratings: &Ratings| -> (Vec<f64>, bool, usize, Option<f64>, Option<(f64, f64)>) {
        (
            ratings.values().to_vec(),
            ratings.has_prior(),
            ratings.groups(),
            ratings.misfit_p_value(),
            ratings.left_advantage(),
        )
    };
    let _: (Vec<f64>, Vec<f64>, usize) =
        (uncertainty.standard_errors, uncertainty.chances_best, uncertainty.rough_arms);
}

fn rankings(ranking: &Ranking, board: &Board, arm: Ranked) -> Result<()> {
    let _: fn(&Preferences, &PreferenceOptions, Option<&str>) -> Result<Ranking> = Ranking::new;
    let _: (&Board, &[(String, Board)], &[([String; 2], Board)]) =
        (ranking.overall(), ranking.segments(), ranking.windows());
    let _: (&[String], Option<String>, String) =
        (ranking.notes(), ranking.warning(), ranking.to_json());
    let _: (Vec<&Ranked>, &[String], Vec<(&str, String)>) =
        (board.arms(), board.findings(), board.winners()?);
    let _: (Vec<Vec<String>>, f64, _) =
        (board.table(Scale::Elo), Scale::Elo.convert(0.0), board.standings());
    let _: (String, f64, [Option<f64>; 4]) =
        (arm.name, arm.borda, [arm.rating, arm.rating_low, arm.rating_high, arm.chance_best]);
    ranking.write_page("path", "title", Scale::Elo)
}

fn experiments(summary: Summary, results: &Results) {
    let _: Spec = Spec::section([("text", "a".into()), ("number", 1.into())]);
    let _: fn(&Spec, PathBuf, &Catalogue) -> Result<Experiment> = Experiment::from_spec;
    let _: fn(&Experiment, &Results) -> Result<Vec<String>> = Experiment::later_warnings;
    let _: fn(Catalogue, &str, &str) -> Catalogue = Catalogue::with_fingerprint;
    let _: (f64, Vec<String>) = (summary.quantile(0.5), results.remarks());
    let _: [Option<Estimate>; 2] = [summary.dynamic_regret, summary.loss];
    let _: [Option<Vec<Vec<f64>>>; 2] = [summary.dynamic_curves, summary.loss_curves];
    let _: ([Vec<String>; 2], bool) = ([summary.scheduled, summary.warnings], summary.fast_forward);
}

fn arenas(log: &Preferences) -> Result<()> {
    let options = ArenaOptions::new()
        .arms(&["a"])
        .seed(0)
        .states(&["s"])
        .pool(&["s"])
        .pool_all()
        .same_arm(true)
        .expires_after(Duration::ZERO);
    let [arena, _]: [Arena; 2] = [Arena::open("path", &options)?, Arena::in_memory(&options)?];
    let Ask { ticket, left, right, probability, .. } =
        arena.ask(&Context::new().state("s").step(0).available(&["a"]))?;
    let _: ([&String; 3], f64) = ([&ticket, &left, &right], probability);
    arena.vote(&ticket, Vote::Tie)?;
    let _: [fn(&Arena, &str) -> Result<()>; 2] = [Arena::add, Arena::retire];
    let _: [Vec<String>; 3] = [arena.arms()?, arena.retired()?, arena.observe_log(log, None)?];
    let _: (advmdp_arena::Ranking, Vec<Change>) = (arena.ranking(Some("s"))?, arena.changes()?);
    let _ = |arm: Standing| -> (String, [f64; 5]) {
        (arm.name, [arm.borda, arm.low, arm.high, arm.chance_best, arm.votes])
    };
    let _: Preferences = advmdp_arena::read_votes("path", &PreferenceOptions::new())?;
    implements!((Send + Sync): Arena, ContextPolicy, PreferenceModel, Ratings, Ranking);
    arena.export(Vec::new()).and(arena.export_to("path"))
}

/// Experiment files and checkpoints name these, so they are part of the interface too.
#[test]
fn the_released_kinds_keep_their_names_and_keys() {
    let catalogue = Catalogue::new();
    for line in include_str!("../../fixtures/keys.txt").lines() {
        let mut words = line.split_whitespace();
        let name = words.next().unwrap();
        let keys = catalogue
            .learner(name)
            .map(LearnerKind::keys)
            .or_else(|_| catalogue.environment(name).map(|kind| kind.keys()))
            .unwrap();
        assert!(words.all(|word| keys.iter().any(|key| key.name() == word)), "{line}");
    }
}
