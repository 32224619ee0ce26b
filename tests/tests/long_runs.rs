//! Long runs stay finite, keep learning and take flat memory.
//!
//! The counter sees every thread, so this program has only one test.

use advmdp_experiment::{Catalogue, Experiment, RunOptions};
use advmdp_tests::heap::{Counter, peak_bytes};
use mdp_core::{Options, Run};

#[global_allocator]
static ALLOCATOR: Counter = Counter;

const DUELS: &str = "kind = 'random-preference', horizon = 2, width = 2, arms = 4";
const DYNAMICS: &str = "kind = 'hard-dynamics', horizon = 2, width = 3, actions = 3, gap = 0.25";
const LOSSES: &str = "kind = 'random-loss', horizon = 2, width = 2, actions = 3";

fn experiment(environment: &str, kind: &str, episodes: u64, seeds: usize) -> Experiment {
    let toml = format!(
        "episodes = {episodes}\nseeds = {seeds}\nenvironment = {{ {environment} }}\nlearner = [{{ kind = '{kind}' }}]"
    );
    Experiment::from_toml(&toml, "", &Catalogue::new()).unwrap()
}

/// The regret of one run for each of its episodes, and the most bytes that it held.
fn measure(environment: &str, kind: &str, episodes: u64) -> (f64, f64) {
    let instance = experiment(environment, kind, episodes, 1).environment(0).unwrap().0;
    let kind = Catalogue::new().learner(kind).unwrap().clone();
    peak_bytes(|| {
        Run::new(instance, &kind, &Options::new(), episodes, 0).unwrap().complete().unwrap()
            / episodes as f64
    })
}

#[test]
fn memory_follows_the_curves_and_not_the_episodes() {
    let long = [(DUELS, "soft-backup"), (DYNAMICS, "ad-ftrl")]
        .map(|(environment, kind)| (environment, kind, 100_000_000));
    let others = [
        (DUELS, "global"),
        (DUELS, "tracker"),
        (DUELS, "policy-optimization"),
        (DYNAMICS, "ad-md"),
        (LOSSES, "o-reps"),
        (LOSSES, "ucbvi"),
    ];
    for (environment, kind, episodes) in
        long.into_iter().chain(others.map(|(environment, kind)| (environment, kind, 2_000_000)))
    {
        let ((early, few_bytes), (late, bytes)) =
            (measure(environment, kind, episodes / 100), measure(environment, kind, episodes));
        // At T^⅔, a hundred times the episodes leaves 0.22 of the regret in each.
        assert!(late.is_finite() && late < 0.5 * early, "{kind}: {early} an episode, then {late}");
        assert!(
            few_bytes > 0.0 && bytes <= few_bytes + 4096.0,
            "{kind}: {few_bytes} bytes, then {bytes}"
        );
    }

    // A run of this size holds a megabyte, and its curve three kilobytes. On one thread, no two overlap.
    let large = "kind = 'random-preference', horizon = 3, width = 64, arms = 8";
    let peak = |seeds| {
        peak_bytes(|| {
            experiment(large, "uniform", 1000, seeds).run(&RunOptions::new().threads(1)).unwrap()
        })
        .1
    };
    let (few, many) = (peak(2), peak(1002));
    assert!(few > 5e5 && (many - few) / 1000.0 < 6000.0, "{few} bytes, then {many}");
}
