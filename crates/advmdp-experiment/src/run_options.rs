//! How to run an experiment. None of it changes a curve.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use mdp_core::{Error, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::design::MOST_RUNS;

/// One of several disjoint parts of an experiment's runs, written `INDEX/COUNT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    pub(crate) index: usize,
    pub(crate) count: usize,
}

impl Shard {
    /// Shard `index` of `count`. Shards count from 0.
    pub fn new(index: usize, count: usize) -> Result<Self> {
        mdp_core::limits::check("shards", count as f64, MOST_RUNS)?;
        ensure!(
            index < count,
            "there is no shard {index}/{count}: shards count from 0, so the first number must be below the second"
        );
        Ok(Self { index, count })
    }

    /// Whether the run with this position in the experiment is this shard's.
    pub(crate) fn has(self, run: usize) -> bool {
        run % self.count == self.index
    }

    pub(crate) fn folder_name(self) -> String {
        format!("shard-{}-of-{}", self.index, self.count)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        let (index, count) = numbers.ok_or_else(|| {
            Error::invalid(format!("the shard `{text}` must be two whole numbers, such as 0/4"))
        })?;
        Self::new(index, count)
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

/// How to run an experiment. By default: all of it, on every core, in memory.
#[derive(Clone, Default)]
pub struct RunOptions {
    pub(crate) out: Option<PathBuf>,
    pub(crate) threads: Option<usize>,
    pub(crate) shard: Option<Shard>,
    pub(crate) progress: Option<Arc<dyn Fn(f64) + Send + Sync>>,
    pub(crate) stop: Arc<AtomicBool>,
}

impl fmt::Debug for RunOptions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("RunOptions");
        fields
            .field("out", &self.out)
            .field("threads", &self.threads)
            .field("shard", &self.shard)
            .finish_non_exhaustive()
    }
}

impl RunOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes the results to `folder`, and goes on from whatever an earlier run left there.
    #[must_use]
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { out: Some(folder.into()), ..self }
    }

    /// Uses at most this many threads.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Makes only this shard's runs, in a folder of its own inside [`out`](Self::out).
    #[must_use]
    pub fn shard(self, shard: Shard) -> Self {
        Self { shard: Some(shard), ..self }
    }

    /// Calls `progress` with the share of all episodes that has been played, often and from any thread.
    #[must_use]
    pub fn progress(self, progress: impl Fn(f64) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(progress)), ..self }
    }

    /// Once `flag` is set, saves and returns an [`Interrupted`](mdp_core::ErrorKind::Interrupted) error.
    #[must_use]
    pub fn stop(self, flag: Arc<AtomicBool>) -> Self {
        Self { stop: flag, ..self }
    }
}
