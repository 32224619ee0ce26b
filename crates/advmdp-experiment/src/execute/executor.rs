//! Making an experiment's runs: in parallel, with checkpoints, until told to stop.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use mdp_core::{Error, ErrorKind, Result, Run, ensure};
use rayon::prelude::*;

use crate::design::identity::{Design, Series};
use crate::execute::experiment::{Experiment, Ready};
use crate::execute::run_options::RunOptions;
use crate::results::finished::Results;
use crate::results::manifest::{Manifest, has_default_unseen};
use crate::results::record::FinishedRun;
use crate::spec::resolved::to_toml;
use crate::store::folder::Folder;

/// About how long a run plays before it reports progress and looks at the stop flag.
const SLICE: Duration = Duration::from_millis(40);
/// The least time between checkpoints. A slow checkpoint waits 50 times its own cost.
const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(1);

struct Executor<'a> {
    experiment: &'a Experiment,
    ready: &'a Ready,
    options: &'a RunOptions,
    skips: bool,
    folder: Option<Folder>,
    /// Set when a run fails, so that the others save and stop.
    failed: AtomicBool,
    reused: AtomicUsize,
    played: Mutex<f64>,
    episodes: f64,
}

impl Experiment {
    /// Makes the runs, in parallel. Their curves depend on nothing in `options`.
    pub fn run(&self, options: &RunOptions) -> Result<Results> {
        let ready = self.ready()?;
        // A folder goes on as it began: in the same worlds, and skipping or not.
        let held = options.out.as_deref().map(Manifest::first_in).transpose()?.flatten();
        let mut design = self.design.clone();
        if held.as_ref().is_some_and(|held| held.design.fast_forward.is_none()) {
            design.fast_forward = None;
        }
        if has_default_unseen(&design, &ready.parameters(), "fit")
            && held.is_some_and(|held| !held.fills_by_default())
        {
            return run(self, &design, &self.prepare(false)?, options);
        }
        run(self, &design, ready, options)
    }
}

fn run(
    experiment: &Experiment,
    design: &Design,
    ready: &Ready,
    options: &RunOptions,
) -> Result<Results> {
    ensure!(options.threads != Some(0), "`threads` is 0, but must be at least 1");
    let all =
        ready.series.iter().flat_map(|series| design.seeds.iter().map(move |&seed| (series, seed)));
    let jobs: Vec<_> = all
        .enumerate()
        .filter(|(index, _)| options.shard.is_none_or(|shard| shard.has(*index)))
        .map(|(_, job)| job)
        .collect();

    let manifest = Manifest::new(
        design.clone(),
        options.shard,
        ready.parameters(),
        to_toml(design, &experiment.section, false)?,
    );
    let claim = |out: &Path| {
        let folder = Folder::claim(out, &manifest)?;
        let names = jobs.iter().map(|(series, seed)| series.run_name(*seed));
        folder.gather(out, design, names.collect())?;
        Ok::<_, Error>(folder)
    };
    let executor = Executor {
        experiment,
        ready,
        options,
        skips: design.skips(),
        folder: options.out.as_deref().map(claim).transpose()?,
        failed: AtomicBool::new(false),
        reused: AtomicUsize::new(0),
        played: Mutex::new(0.0),
        episodes: jobs
            .iter()
            .map(|(series, _)| ready.problems[series.problem].0.episodes as f64)
            .sum(),
    };
    let threads = options.threads.map_or(0, |threads| threads.min(jobs.len().max(1)));
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .map_err(|error| Error::new(ErrorKind::Io, format!("can't start threads: {error}")))?;
    let outcomes: Vec<_> = pool.install(|| {
        jobs.par_iter().with_max_len(1).map(|&(series, seed)| executor.job(series, seed)).collect()
    });
    let records: Vec<Option<(String, FinishedRun)>> =
        outcomes.into_iter().collect::<Result<_>>()?;
    let Some(records) = records.into_iter().collect() else {
        let saved = options.out.as_ref().map(|out| {
            format!(
                "; the progress is saved in {}, and the same command goes on from there",
                out.display()
            )
        });
        return Err(Error::new(
            ErrorKind::Interrupted,
            format!("stopped{}", saved.unwrap_or_default()),
        ));
    };
    let results =
        Results { reused: executor.reused.into_inner(), ..Results::new(manifest, records)? };
    if let Some(folder) = executor.folder.filter(|_| options.shard.is_none()) {
        folder.publish(&results)?;
    }
    Ok(results)
}

impl Executor<'_> {
    fn must_stop(&self) -> bool {
        self.options.stop.load(Relaxed) || self.failed.load(Relaxed)
    }

    fn count(&self, episodes: u64) {
        if let (Some(progress), Ok(mut played)) = (&self.options.progress, self.played.lock()) {
            *played += episodes as f64;
            progress(*played / self.episodes);
        }
    }

    /// One run's name and record, or `None` if it was stopped first.
    fn job(&self, series: &Series, seed: u64) -> Result<Option<(String, FinishedRun)>> {
        let name = series.run_name(seed);
        let mut record = Ok(None);
        let mut make = || record = self.record(series, seed, &name);
        match &self.options.around {
            Some(around) => {
                around(&self.experiment.design.learners[series.learner].kind, &mut make)
            }
            None => make(),
        }
        let record = record.inspect_err(|_| self.failed.store(true, Relaxed));
        Ok(record
            .map_err(|error| {
                error.at(format_args!("{}, seed {seed}", self.experiment.label(series)))
            })?
            .map(|record| (name, record)))
    }

    fn record(&self, series: &Series, seed: u64, name: &str) -> Result<Option<FinishedRun>> {
        if self.must_stop() {
            return Ok(None);
        }
        if let Some(record) =
            self.folder.as_ref().map(|folder| folder.record(name)).transpose()?.flatten()
        {
            self.count(self.ready.problems[series.problem].0.episodes);
            self.reused.fetch_add(1, Relaxed);
            return Ok(Some(record));
        }
        let mut run = self.experiment.start(self.ready, series, seed)?;
        if !self.skips {
            run = run.without_fast_forward();
        }
        if let Some(folder) = &self.folder {
            run = folder.resume(name, run)?;
        }
        self.count(run.played());
        self.play(&mut run, name)?;
        let record = run.is_complete().then(|| {
            let warnings = Experiment::warnings_of(&run);
            FinishedRun::new(&run, warnings, seed == self.experiment.design.seeds[0])
        });
        if let (Some(folder), Some(record)) = (&self.folder, &record) {
            folder.finish(name, record)?;
        }
        Ok(record)
    }

    fn play(&self, run: &mut Run, name: &str) -> Result<()> {
        let (mut slice, mut due) = (1u64, Instant::now() + BETWEEN_CHECKPOINTS);
        loop {
            let (start, played) = (Instant::now(), run.played());
            run.advance(slice)?;
            self.count(run.played() - played);
            if run.is_complete() {
                return Ok(());
            }
            let (now, stop) = (Instant::now(), self.must_stop());
            slice = if now - start < SLICE { slice.saturating_mul(2) } else { (slice / 2).max(1) };
            if let Some(folder) = self.folder.as_ref().filter(|_| stop || now >= due) {
                folder.checkpoint(name, run)?;
                due = Instant::now() + BETWEEN_CHECKPOINTS.max(50 * now.elapsed());
            }
            if stop {
                return Ok(());
            }
        }
    }
}
