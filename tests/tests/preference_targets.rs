//! The regret of `global` and `soft-backup` at a million episodes, over 8 seeds.

use advmdp_experiment::{Catalogue, Experiment, RunOptions};

fn check(environment: &str) {
    let toml = format!(
        "episodes = 1_000_000
        seeds = 8
        environment = {{ {environment} }}
        learner = [{{ kind = 'uniform' }}, {{ kind = 'global', tuning = ['theory', 'practical'] }}, {{ kind = 'soft-backup' }}]"
    );
    let results = Experiment::from_toml(&toml, "", &Catalogue::new())
        .unwrap()
        .run(&RunOptions::new())
        .unwrap();
    let regrets: Vec<f64> =
        results.summaries().unwrap().iter().map(|summary| summary.regret.mean).collect();
    let [uniform, theory, practical, soft_backup] = regrets[..] else { panic!("{regrets:?}") };
    assert!(
        soft_backup <= 0.10 * uniform && soft_backup <= theory / 3.0 && practical <= 0.25 * uniform,
        "{regrets:?}"
    );
    // The theorem's own tuning shows that these bars can be missed.
    assert!(theory > 0.25 * uniform, "{regrets:?}");
}

#[test]
fn on_hard_preference() {
    check("kind = 'hard-preference', horizon = 5, width = 4, arms = 8, gap = 0.05");
}

#[test]
fn on_random_preference() {
    check("kind = 'random-preference', horizon = 5, width = 8, arms = 6");
}

#[test]
fn on_random_preference_that_switches() {
    check("kind = 'random-preference', horizon = 5, width = 8, arms = 6, phases = 2");
}
