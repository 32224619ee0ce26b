//! The learners of numeric losses that aren't the papers', the dueling baselines, and `restart`.

mod baselines;
mod changes;
mod contexts;
mod limits;
mod projection;
mod restart;
mod rmed;
mod sharing;

use advmdp_experiment::{Experiment, RunOptions, Summary};

/// The summaries of `learners`, given as TOML's inline tables, over two seeds.
fn summaries(environment: &str, learners: &str, episodes: u64) -> Vec<Summary> {
    let toml = format!(
        "episodes = {episodes}\nseeds = 2\nfast_forward = false\nenvironment = {{ {environment} }}\nlearner = [{learners}]"
    );
    let experiment =
        Experiment::from_toml(&toml, "", &advmdp_tests::instances::catalogue()).unwrap();
    experiment.run(&RunOptions::new()).unwrap().summaries().unwrap()
}

/// One learner's regret as a share of uniform play's.
fn share(environment: &str, learner: &str, episodes: u64) -> f64 {
    let both =
        summaries(environment, &format!("{{ {learner} }}, {{ kind = 'uniform' }}"), episodes);
    assert!(both[0].exact);
    both[0].regret.mean / both[1].regret.mean
}
