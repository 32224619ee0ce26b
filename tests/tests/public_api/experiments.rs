//! `advmdp-experiment`.

use std::fmt::{Debug, Display};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use advmdp_experiment::{
    Catalogue, EnvironmentKind, Estimate, Example, Experiment, Results, RunOptions, Shard, Summary,
};
use mdp_core::{Environment, Key, LearnerKind, Options, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::implements;

fn traits() {
    implements!((Clone + Debug + Send + Sync): Catalogue, EnvironmentKind, Example, Results, RunOptions, Summary);
    implements!((Debug + Send + Sync): Experiment);
    implements!((Default): Catalogue, RunOptions);
    implements!((Copy + Debug + Display + PartialEq + Serialize): Estimate);
    implements!((Copy + Debug + Display + FromStr + Ord + Serialize + DeserializeOwned): Shard);
}

fn catalogues(example: Example) {
    let catalogue = Catalogue::new();
    let _: fn(Catalogue, LearnerKind) -> Catalogue = Catalogue::with_learner;
    let _: fn(Catalogue, EnvironmentKind) -> Catalogue = Catalogue::with_environment;
    let _: (&[LearnerKind], &[EnvironmentKind]) = (catalogue.learners(), catalogue.environments());
    let _: (Result<&LearnerKind>, Result<&EnvironmentKind>) =
        (catalogue.learner("name"), catalogue.environment("name"));

    let _ =
        EnvironmentKind::new("name", |_: &Options, _: u64, _: u64| lower_bounds::history_example());
    let _: fn(EnvironmentKind, &str) -> EnvironmentKind = EnvironmentKind::with_summary;
    let _: fn(EnvironmentKind, Key) -> EnvironmentKind = EnvironmentKind::with_key;
    let _: [fn(&EnvironmentKind) -> &str; 2] = [EnvironmentKind::name, EnvironmentKind::summary];
    let _: fn(&EnvironmentKind) -> &[Key] = EnvironmentKind::keys;

    let _: fn() -> &'static [Example] = Example::all;
    let _: fn(&str) -> Result<Example> = Example::find;
    let _: [&'static str; 3] = [example.name, example.summary, example.toml];
}

fn experiments(catalogue: &Catalogue, stop: Arc<AtomicBool>) -> Result<Results> {
    let _: Experiment = Experiment::from_file("path", catalogue)?;
    let experiment = Experiment::from_toml("text", "folder", catalogue)?;
    let _: [fn(Experiment, u64) -> Result<Experiment>; 2] =
        [Experiment::with_episodes, Experiment::with_seeds];
    let _: fn(&Experiment) -> Result<String> = Experiment::to_toml;
    let _: fn(&Experiment) -> Result<usize> = Experiment::run_count;
    let _: [fn(&Experiment) -> Result<&[String]>; 2] = [Experiment::notes, Experiment::warnings];
    let _: bool = experiment.fits("folder");
    let _: fn(&Experiment, u64) -> Result<(Box<dyn Environment>, u64)> = Experiment::environment;
    let shard = Shard::new(0_usize, 2_usize)?;
    experiment.run(
        &RunOptions::new()
            .out("folder")
            .threads(1_usize)
            .shard(shard)
            .progress(|_: f64| ())
            .stop(stop),
    )
}

fn results(summary: Summary, estimate: Estimate) -> Result<()> {
    let _: fn(&Results) -> Result<Vec<u8>> = Results::to_bytes;
    let _: fn(&[u8]) -> Result<Results> = Results::from_bytes;
    let _: fn(&Results) -> &[u64] = Results::seeds;
    let _: fn(&Results) -> Result<Vec<Summary>> = Results::summaries;
    let _: [fn(&Results) -> Result<String>; 4] =
        [Results::summary_json, Results::curves_csv, Results::regret_svg, Results::report_html];
    let _: (String, String, usize, u64) =
        (summary.name, summary.kind, summary.cell, summary.episodes);
    let _: (Options, Options, bool, f64) =
        (summary.swept, summary.parameters, summary.exact, summary.seconds);
    let _: (Estimate, Option<Estimate>) = (summary.regret, summary.exponent);
    let _: (Vec<u64>, Vec<Vec<f64>>) = (summary.curve_episodes, summary.curves);
    let _: (f64, Option<f64>, Option<f64>) = (estimate.mean, estimate.low, estimate.high);
    Results::merge([Results::open(&["folder"])?])?.write("folder")
}
