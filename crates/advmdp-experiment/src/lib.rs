//! Experiments on adversarial MDPs: a TOML file in, and regret curves, statistics and a report out.
//!
//! An [`Experiment`] runs every learner on every seed, in parallel, in each cell of a sweep. With a
//! folder it can be stopped and resumed, extended, and split into shards. A [`Catalogue`] lets your
//! own learners and environments run beside the built-in ones. A [`Suite`] scores learners on a
//! standard set of worlds.
//!
//! ```
//! use advmdp_experiment::{Catalogue, Experiment, RunOptions};
//!
//! let toml = r#"
//!     episodes = 20_000
//!     seeds = 4
//!     environment = { kind = "random-preference", horizon = 3, width = 2, arms = 4 }
//!     learner = [{ kind = "uniform" }, { kind = "soft-backup" }]
//! "#;
//! let results = Experiment::from_toml(toml, ".", &Catalogue::new())?.run(&RunOptions::new())?;
//! let summaries = results.summaries()?;
//! assert!(summaries[1].regret.mean < 0.5 * summaries[0].regret.mean);
//! # Ok::<(), advmdp_experiment::mdp_core::Error>(())
//! ```

mod built_in;
mod catalogue;
mod design;
mod execute;
mod report;
mod results;
mod spec;
mod statistics;
mod store;
mod suite;

pub use catalogue::kinds::Catalogue;
pub use catalogue::prepared::shared_keys;
pub use catalogue::world_keys::world_keys;
pub use design::shard::Shard;
pub use execute::experiment::Experiment;
pub use execute::run_options::RunOptions;
pub use mdp_core::EnvironmentKind;
pub use report::slopes::SweepSlope;
pub use results::columns::CurveColumn;
pub use results::finished::Results;
pub use results::summary::Summary;
pub use spec::examples::Example;
pub use spec::tree::Spec;
pub use statistics::estimate::Estimate;
pub use suite::options::SuiteOptions;
pub use suite::plan::Suite;
pub use suite::standings::{Mark, Standings};
pub use suite::worlds::SuiteWorld;

/// The models, the runner and the errors, so that this crate needs no second dependency.
pub use mdp_core;
