//! The finished runs of an experiment, and how parts of them are put together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use mdp_core::{Error, Result, ensure};

use crate::design::{Design, Problem, Series};
use crate::folder::{Folder, Manifest, from_json, read_record, shard_folders, to_json};
use crate::record::Record;
use crate::summary::Summary;
use crate::{Shard, curves, report, summary};

/// The finished runs of an experiment, or of one shard of it.
///
/// Everything that describes them needs all the runs: a mean over the seeds that happened to
/// finish would mislead.
#[derive(Clone, Debug)]
pub struct Results {
    pub(crate) manifest: Manifest,
    records: BTreeMap<String, Record>,
}

/// A series with all its runs, in the order of the seeds.
pub(crate) struct Runs<'a> {
    pub(crate) name: &'a str,
    pub(crate) kind: &'a str,
    pub(crate) exponent: Option<f64>,
    pub(crate) series: Series,
    pub(crate) problem: Problem,
    pub(crate) records: Vec<&'a Record>,
}

impl Results {
    pub(crate) fn new(manifest: Manifest, records: BTreeMap<String, Record>) -> Result<Self> {
        let problems = manifest.design.problems();
        for series in manifest.design.series()? {
            let mut first: Option<&Record> = None;
            for name in manifest.design.seeds.iter().map(|&seed| series.run_name(seed)) {
                let Some(record) = records.get(&name) else { continue };
                record
                    .check(problems[series.problem].episodes)
                    .map_err(|error| error.at(format_args!("the run {name} is damaged")))?;
                let episodes = |record: &'_ Record| {
                    record.curve.iter().map(|point| point.0).collect::<Vec<_>>()
                };
                ensure!(
                    episodes(first.get_or_insert(record)) == episodes(record),
                    "the run {name} is damaged: its curve has other episodes than its fellows'"
                );
            }
        }
        Ok(Self { manifest, records })
    }

    pub(crate) fn design(&self) -> &Design {
        &self.manifest.design
    }

    /// The results in `folders`, and in any shards' folders inside them, merged.
    ///
    /// It is an error, which names them, if some are of another experiment or some shards are
    /// missing or unfinished.
    pub fn open(folders: &[impl AsRef<Path>]) -> Result<Self> {
        let mut parts = Vec::new();
        for folder in folders.iter().map(AsRef::as_ref) {
            let before = parts.len();
            for path in std::iter::once(folder.to_owned()).chain(shard_folders(folder)?) {
                let Some(manifest) = Manifest::read(&path)? else { continue };
                let names = run_names(&manifest.design)?.into_iter().enumerate();
                let own =
                    names.filter(|(index, _)| manifest.shard.is_none_or(|shard| shard.has(*index)));
                let records = own
                    .filter_map(|(_, name)| {
                        read_record(&path, &name).map(|record| Some((name, record?))).transpose()
                    })
                    .collect::<Result<_>>()?;
                parts.push((
                    path.display().to_string(),
                    Self::new(manifest, records).map_err(|error| error.at(path.display()))?,
                ));
            }
            ensure!(
                parts.len() > before,
                "{} holds no results: it has no state/manifest.json, and no shards",
                folder.display()
            );
        }
        merge(parts)
    }

    /// The results of shards, merged, with the errors of [`open`](Self::open).
    pub fn merge(parts: impl IntoIterator<Item = Self>) -> Result<Self> {
        merge(
            parts
                .into_iter()
                .enumerate()
                .map(|(index, part)| (format!("part {index}"), part))
                .collect(),
        )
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

    /// Writes a result folder, which a later run can extend. A shard goes in its own folder inside it.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = Folder::claim(folder.as_ref(), &self.manifest)?;
        for (name, record) in &self.records {
            if !matches!(folder.record(name), Ok(Some(_))) {
                folder.finish(name, record)?;
            }
        }
        if self.manifest.shard.is_none() { folder.publish(self) } else { Ok(()) }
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
                .collect::<Result<_>>()?;
            let learner = &design.learners[series.learner];
            Ok(Runs {
                name: &learner.name,
                kind: &learner.kind,
                exponent: learner.exponent,
                problem: problems[series.problem].clone(),
                series,
                records,
            })
        };
        design.series()?.into_iter().map(runs).collect()
    }

    /// The seeds, in rising order.
    pub fn seeds(&self) -> &[u64] {
        &self.design().seeds
    }

    /// One summary for each learner, in each cell of a sweep.
    pub fn summaries(&self) -> Result<Vec<Summary>> {
        Ok(self.runs()?.iter().map(Summary::new).collect())
    }

    /// The text of `summary.json`.
    pub fn summary_json(&self) -> Result<String> {
        summary::json(self)
    }

    /// The text of `curves.csv`. The same experiment always gives the same bytes.
    pub fn curves_csv(&self) -> Result<String> {
        curves::csv(self)
    }

    /// The text of `regret.svg`.
    pub fn regret_svg(&self) -> Result<String> {
        report::regret_svg(&self.runs()?, self.design())
    }

    /// The text of `report.html`, one page that needs no network.
    pub fn report_html(&self) -> Result<String> {
        report::html(self)
    }
}

/// The name of every run, in the order that shards are dealt from.
pub(crate) fn run_names(design: &Design) -> Result<Vec<String>> {
    Ok(design
        .series()?
        .iter()
        .flat_map(|series| design.seeds.iter().map(|&seed| series.run_name(seed)))
        .collect())
}

fn merge(parts: Vec<(String, Results)>) -> Result<Results> {
    // The experiment that most parts agree on is the one that the others are foreign to. A sample
    // of candidates is enough, and keeps thousands of shards quick.
    let agreeing = |candidate: &Results| {
        parts
            .iter()
            .filter(|(_, part)| candidate.design().conflict(part.design()).is_none())
            .count()
    };
    let (place, reference) = parts
        .iter()
        .take(16)
        .rev()
        .max_by_key(|(_, part)| agreeing(part))
        .ok_or_else(|| Error::invalid("there are no results to merge"))?;
    let (place, mut manifest) = (place.clone(), reference.manifest.clone());
    let (mut records, mut shards, mut faults) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
    for (name, part) in parts {
        if let Some(reason) = manifest.design.conflict(part.design()) {
            faults.push(format!("{name} is foreign, of another experiment than {place}: {reason}"));
            continue;
        }
        manifest.design.absorb(part.design());
        if manifest.design == *part.design() {
            manifest.resolved.clone_from(&part.manifest.resolved);
        }
        shards.extend(part.manifest.shard);
        records.extend(part.records);
    }
    manifest.design.check()?;
    faults.extend(missing(&manifest.design, &records, &shards)?);
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    manifest.shard = None;
    Results::new(manifest, records)
}

/// Which runs are missing, and from which shards, if any are.
fn missing(
    design: &Design,
    records: &BTreeMap<String, Record>,
    found: &BTreeSet<Shard>,
) -> Result<Option<String>> {
    let names = run_names(design)?;
    let lacking: Vec<usize> =
        (0..names.len()).filter(|&index| !records.contains_key(&names[index])).collect();
    let mut message = format!("{} of the {} runs are not there", lacking.len(), names.len());
    let counts: BTreeSet<usize> = found.iter().map(|shard| shard.count).collect();
    let shards: BTreeSet<Shard> = counts
        .iter()
        .flat_map(|&count| lacking.iter().map(move |run| Shard { index: run % count, count }))
        .collect();
    for (label, is_found) in [("missing shards", false), ("unfinished shards", true)] {
        let listed: Vec<String> = shards
            .iter()
            .filter(|shard| found.contains(shard) == is_found)
            .map(Shard::to_string)
            .collect();
        if !listed.is_empty() {
            message += &format!("; {label}: {}", listed.join(", "));
        }
    }
    if shards.is_empty() {
        message += "; run the experiment into this folder again to finish them";
    }
    Ok((!lacking.is_empty()).then_some(message))
}
