//! The finished runs of an experiment.

use std::collections::{BTreeMap, BTreeSet};

use mdp_core::{Error, Result, ensure};

use crate::design::grid::describe;
use crate::design::identity::{Design, Problem, Series};
use crate::results::manifest::{Manifest, from_json, to_json};
use crate::results::record::FinishedRun;

/// The most reasons for a missing regret that are warned of. Each summary has its own.
const MOST_REASONS: usize = 3;

/// The finished runs of an experiment, or of one shard of it.
///
/// Everything that describes them needs all the runs: a mean over the seeds that happened to
/// finish would mislead.
#[derive(Clone, Debug)]
pub struct Results {
    pub(crate) manifest: Manifest,
    pub(crate) records: BTreeMap<String, FinishedRun>,
    pub(crate) reused: usize,
}

/// A series with all its runs, in the order of the seeds.
pub(crate) struct Runs<'a> {
    pub(crate) name: &'a str,
    pub(crate) kind: &'a str,
    pub(crate) exponent: Option<f64>,
    pub(crate) series: Series,
    pub(crate) problem: Problem,
    pub(crate) records: Vec<&'a FinishedRun>,
}

impl Results {
    pub(crate) fn new(manifest: Manifest, records: BTreeMap<String, FinishedRun>) -> Result<Self> {
        let problems = manifest.design.problems();
        for series in manifest.design.series()? {
            let mut first: Option<&FinishedRun> = None;
            for name in manifest.design.seeds.iter().map(|&seed| series.run_name(seed)) {
                let Some(record) = records.get(&name) else { continue };
                record
                    .check(problems[series.problem].episodes)
                    .map_err(|error| error.at(format_args!("the run {name} is damaged")))?;
                ensure!(
                    first.get_or_insert(record).episodes() == record.episodes(),
                    "the run {name} is damaged: its curve has other episodes than its fellows'"
                );
            }
        }
        Ok(Self { manifest, records, reused: 0 })
    }

    pub(crate) fn design(&self) -> &Design {
        &self.manifest.design
    }

    /// The results as bytes, to send to the process that merges them.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        to_json(&(&self.manifest, &self.records))
    }

    /// The results that [`to_bytes`](Self::to_bytes) made `bytes` from.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let read = || {
            let (manifest, records) = from_json(bytes)?;
            Self::new(Manifest::from_json(manifest)?, records)
        };
        read().map_err(|error: Error| error.at("the results"))
    }

    pub(crate) fn runs(&self) -> Result<Vec<Runs<'_>>> {
        let (design, problems) = (self.design(), self.design().problems());
        let incomplete =
            || Error::invalid("these results are only a shard; merge all the shards first");
        let runs = |series: Series| {
            let records = design
                .seeds
                .iter()
                .map(|&seed| self.records.get(&series.run_name(seed)).ok_or_else(incomplete))
                .collect::<Result<Vec<_>>>()?;
            let learner = &design.learners[series.learner];
            // It takes either feedback, and the exponent that it states is for numeric losses.
            let is_slower = learner.kind == "ad-ftrl"
                && records.iter().any(|record| record.duels == Some(true));
            Ok(Runs {
                name: &learner.name,
                kind: &learner.kind,
                exponent: if is_slower { Some(2.0 / 3.0) } else { learner.exponent },
                problem: problems[series.problem].clone(),
                series,
                records,
            })
        };
        design.series()?.into_iter().map(runs).collect()
    }

    /// How many of the runs [`Experiment::run`](crate::Experiment::run) found finished in its folder.
    pub fn reused(&self) -> usize {
        self.reused
    }

    /// What a reader must not miss, in plain sentences: that another revision of the algorithms made
    /// some runs, that some have no regret, or that a built-in kind's name stands for the user's own code.
    pub fn warnings(&self) -> Vec<String> {
        let all = self.runs().unwrap_or_default();
        let reasons = distinct(all.iter().filter_map(Runs::missing_regret));
        let which = if all.iter().all(|runs| runs.missing_regret().is_some()) {
            "There is no regret"
        } else {
            "Some runs have no regret"
        };
        let missing = reasons.into_iter().map(|reason| format!("{which}, since {reason}."));
        let origins = self.revision_warning().into_iter().chain(self.manifest.unseen_warning());
        let replaced = self.design().replaced_kinds().into_iter().map(|kind| {
            format!("Here {kind} is your own code, not the built-in kind of that name. To run both, give yours another name.")
        });
        origins.chain(replaced).chain(missing.take(MOST_REASONS)).collect()
    }

    /// For each learner whose guard ever fell back, in what share of the episodes it did.
    fn fallbacks(&self) -> Vec<String> {
        let remark = |runs: &Runs| {
            let share = *runs.diagnostics().get("fallback_share").filter(|&&share| share > 0.0)?;
            let cell = describe(&runs.series.swept);
            let cell = if cell.is_empty() { cell } else { format!(" ({cell})") };
            let percent = if share < 1e-4 {
                "under 0.01".to_owned()
            } else {
                format!("{:.2}", 100.0 * share)
            };
            Some(format!(
                "The guard of {}{cell} fell back on soft-backup in {percent}% of the episodes.",
                runs.name
            ))
        };
        self.runs().unwrap_or_default().iter().filter_map(remark).collect()
    }

    /// What a reader should know about the feedback and the runs, in plain sentences. The
    /// [`warnings`](Self::warnings) come first.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = BTreeSet::new();
        // Python calls a world that is given as arrays `arrays`.
        let is_data = matches!(&*self.design().environment.kind, "files" | "arrays");
        for environment in self.manifest.environments.iter().filter(|_| is_data) {
            let text = |key: &str| environment.get(key).map(|value| value.0.to_string());
            if text("noise").is_some_and(|noise| noise == "none") {
                remarks.insert("The feedback has no noise: learners see each action's mean loss, which makes learning far easier. The key named noise adds some.".to_owned());
            }
            // The ends depend on whether the table was given as rewards or as losses, but the span doesn't.
            if let Some(span) =
                text("loss_range").as_deref().and_then(span).filter(|&span| span != 1.0)
            {
                let spanned = if text("noise").is_some_and(|noise| noise == "rows") {
                    "every row's value"
                } else {
                    "every action's mean"
                };
                remarks.insert(format!("Learners see losses rescaled to lie from 0 to 1, on which scale {} in the table counts as 1. That covers 0 and {spanned}, unless the key named loss_range sets it. Regret is in the table's units.", advmdp_report::figure(span)));
            }
        }
        self.warnings().into_iter().chain(remarks).chain(self.fallbacks()).collect()
    }

    /// The seeds, in rising order.
    pub fn seeds(&self) -> &[u64] {
        &self.design().seeds
    }
}

/// The length of a `range` that is written as `low,high`.
fn span(range: &str) -> Option<f64> {
    let (low, high) = range.split_once(',')?;
    Some(high.trim().parse::<f64>().ok()? - low.trim().parse::<f64>().ok()?)
        .filter(|&span| span > 0.0)
}

/// The name of every run, in the order that shards are dealt from.
pub(crate) fn run_names(design: &Design) -> Result<Vec<String>> {
    Ok(design
        .series()?
        .iter()
        .flat_map(|series| design.seeds.iter().map(|&seed| series.run_name(seed)))
        .collect())
}

/// The messages in their order, without repeats.
pub(crate) fn distinct(messages: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::BTreeSet::new();
    messages.into_iter().filter(|message| seen.insert(message.clone())).collect()
}
