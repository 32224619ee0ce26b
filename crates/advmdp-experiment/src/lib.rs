//! Experiments on adversarial MDPs: a TOML file in, and regret curves, statistics and a report out.
//!
//! An [`Experiment`] runs every learner on every seed, in parallel, in each cell of a sweep. With a
//! folder it can be stopped and resumed, extended, and split into shards. A [`Catalogue`] lets your
//! own learners and environments run beside the built-in ones.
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

mod catalogue;
mod curves;
mod design;
mod environment_kind;
mod examples;
mod execute;
mod experiment;
mod figures;
mod files;
mod folder;
mod generated;
mod input;
mod parse;
mod record;
mod report;
mod resolved;
mod results;
mod run_options;
mod statistics;
mod summary;

pub use catalogue::Catalogue;
pub use environment_kind::EnvironmentKind;
pub use examples::Example;
pub use experiment::Experiment;
#[doc(hidden)]
pub use files::world_keys;
pub use results::Results;
pub use run_options::{RunOptions, Shard};
pub use statistics::Estimate;
pub use summary::Summary;

/// The models, the runner and the errors, so that this crate needs no second dependency.
pub use mdp_core;

/// What the workspace's own pages draw with. Like every hidden item, it may change in any release.
#[doc(hidden)]
pub mod support {
    pub use crate::figures::figure;
    pub use crate::report::chart::{Line, Panel, Pen, Row, svg};
    pub use crate::report::guides;
}
