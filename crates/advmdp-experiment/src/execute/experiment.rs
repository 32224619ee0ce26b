//! An experiment, from its TOML to the runs that it is made of.

use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

use adversarial_dynamics::PastWorlds;
use mdp_core::{
    Comparator, Environment, EnvironmentKind, Error, LearnerKind, Objective, Options, Result, Run,
    Setting, Value, ensure,
};

use crate::catalogue::kinds::{self, Catalogue};
use crate::catalogue::prepared::{Prepared, chosen_comparator};
use crate::design::grid::{Point, Scalar, describe, to_options, to_point};
use crate::design::identity::{Design, Problem, Series};
use crate::design::input::read_text;
use crate::design::section::{EnvironmentSection, Request};
use crate::design::shard::Shard;
use crate::results::finished::distinct;
use crate::results::finished::{Results, run_names};
use crate::spec::parse::{Parsed, episodes_key, parse, seeds_key};
use crate::spec::resolved::{MOST_TEXT_BYTES, to_toml};
use crate::spec::tree::Spec;
use crate::store::folder::{Folder, find_records};

/// An environment, some learners and some seeds, with any sweeps over their parameters.
pub struct Experiment {
    /// The file that it came from, which errors name.
    source: Option<String>,
    pub(crate) design: Design,
    pub(crate) section: EnvironmentSection,
    environment: EnvironmentKind,
    learners: Vec<LearnerKind>,
    catalogue: Catalogue,
    ready: OnceLock<Result<Ready>>,
}

/// What checking an experiment leaves behind for running it.
pub(crate) struct Ready {
    pub(crate) problems: Vec<(Problem, Prepared)>,
    pub(crate) series: Vec<Series>,
    notes: Vec<String>,
    warnings: Vec<String>,
}

impl Ready {
    /// The environment's parameters in each problem, defaults included.
    pub(crate) fn parameters(&self) -> Vec<Point> {
        let all = |(problem, prepared): &(Problem, Prepared)| {
            to_point(&prepared.defaults).into_iter().chain(problem.options.clone()).collect()
        };
        self.problems.iter().map(all).collect()
    }
}

impl fmt::Debug for Experiment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Experiment").field(&self.design).finish()
    }
}

impl Experiment {
    /// The experiment in a TOML file. The paths in it are relative to that file.
    pub fn from_file(path: impl AsRef<Path>, catalogue: &Catalogue) -> Result<Self> {
        let path = path.as_ref();
        let experiment = Self::from_toml(
            &read_text(path, MOST_TEXT_BYTES)?,
            path.parent().unwrap_or(path),
            catalogue,
        );
        Ok(Self {
            source: Some(path.display().to_string()),
            ..experiment.map_err(|error| error.at(path.display()))?
        })
    }

    /// The experiment in `text`. The paths in it are relative to `folder`.
    pub fn from_toml(text: &str, folder: impl AsRef<Path>, catalogue: &Catalogue) -> Result<Self> {
        Self::from_spec(&Spec::from_toml(text)?, folder, catalogue)
    }

    /// The experiment that `spec` describes. The paths in it are relative to `folder`.
    pub fn from_spec(spec: &Spec, folder: impl AsRef<Path>, catalogue: &Catalogue) -> Result<Self> {
        let Parsed { mut design, section, environment, learners } =
            parse(spec, folder.as_ref(), catalogue)?;
        design.check()?;
        let digests = section.inputs().map(|(label, input)| Ok((label, input.digest()?)));
        design.environment.inputs = digests.collect::<Result<_>>()?;
        let kinds =
            design.learners.iter().map(|learner| &learner.kind).chain([&design.environment.kind]);
        design.fingerprints = kinds
            .filter_map(|kind| Some((kind.clone(), catalogue.fingerprints.get(kind)?.clone())))
            .collect();
        Ok(Self {
            source: None,
            design,
            section,
            environment,
            learners,
            catalogue: catalogue.clone(),
            ready: OnceLock::new(),
        })
    }

    /// The same experiment, with this many episodes in each run.
    pub fn with_episodes(mut self, episodes: u64) -> Result<Self> {
        episodes_key().check(&Value::from(episodes))?;
        self.design
            .environment
            .options
            .insert("episodes".to_owned(), vec![Scalar(episodes.into())]);
        Ok(Self { ready: OnceLock::new(), ..self })
    }

    /// The same experiment, with the seeds from 0 up to `count`.
    pub fn with_seeds(mut self, count: u64) -> Result<Self> {
        seeds_key().check(&Value::from(count))?;
        self.design.seeds = (0..count).collect();
        self.design.check()?;
        Ok(Self { ready: OnceLock::new(), ..self })
    }

    /// The experiment as TOML that needs no other file, since its inputs are written out in it.
    pub fn to_toml(&self) -> Result<String> {
        to_toml(&self.design, &self.section, true)
    }

    /// The number of runs: one for each learner and seed, in each cell of a sweep.
    pub fn run_count(&self) -> Result<usize> {
        Ok(self.ready()?.series.len() * self.design.seeds.len())
    }

    /// What the readers noticed in the input files, such as columns that they ignored.
    ///
    /// Like [`run`](Self::run), this first reads the files and checks that every learner fits.
    pub fn notes(&self) -> Result<&[String]> {
        Ok(&self.ready()?.notes)
    }

    /// What the learners warn of, such as that a theorem doesn't cover this many episodes.
    pub fn warnings(&self) -> Result<&[String]> {
        Ok(&self.ready()?.warnings)
    }

    /// What the learners came to warn of during the runs of `results`, beyond [`warnings`](Self::warnings).
    pub fn later_warnings(&self, results: &Results) -> Result<Vec<String>> {
        let (ready, mut later) = (self.ready()?, Vec::new());
        for series in &ready.series {
            let records = self
                .design
                .seeds
                .iter()
                .filter_map(|&seed| results.records.get(&series.run_name(seed)));
            later.extend(
                records
                    .flat_map(|record| &record.warnings)
                    .map(|warning| format!("{}: {warning}", self.label(series))),
            );
        }
        Ok(distinct(ready.warnings.iter().cloned().chain(later)).split_off(ready.warnings.len()))
    }

    /// Whether `folder` is free, or holds this experiment or one that it extends.
    pub fn fits(&self, folder: impl AsRef<Path>) -> bool {
        Folder::check_with_shards(folder.as_ref(), &self.design, usize::MAX).is_ok()
    }

    /// Whether every run of `shard` has finished somewhere in `folder`, so that running it there
    /// would only read them.
    pub fn has_finished(&self, folder: &Path, shard: Shard) -> Result<bool> {
        let names = run_names(&self.design)?.into_iter().skip(shard.index).step_by(shard.count);
        let wanted = names.len();
        Ok(find_records(folder, &self.design, names.collect())?.len() == wanted)
    }

    /// The environment that the learners meet with `seed`, and the number of episodes. The
    /// experiment must not sweep either.
    pub fn environment(&self, seed: u64) -> Result<(Box<dyn Environment>, u64)> {
        let problems = &self.ready()?.problems;
        ensure!(
            problems.len() == 1,
            "the experiment sweeps its environment, so it has {} and not one",
            problems.len()
        );
        Ok(((problems[0].1.instance)(seed)?, problems[0].0.episodes))
    }

    /// The total loss, in the environment's units, of the best fixed policy for that
    /// [environment](Self::environment): what regret is against, unless the environment reacts to play.
    pub fn best_loss(&self, seed: u64) -> Result<f64> {
        let (mut environment, episodes) = self.environment(seed)?;
        let comparator = self
            .comparator(&self.ready()?.problems[0].0)
            .unwrap_or_else(|| Comparator::strongest(environment.as_ref(), episodes));
        let best = match comparator.best_loss(environment.as_ref(), episodes)? {
            Some(best) => best,
            None => PastWorlds::of(environment.as_mut(), episodes)?.best_loss(comparator)?,
        };
        let steps = episodes as f64 * environment.setting().layout().horizon() as f64;
        Ok(best * environment.units().span() + steps * environment.units().least_loss())
    }

    fn comparator(&self, problem: &Problem) -> Option<Comparator> {
        chosen_comparator(&self.environment, &to_options(&problem.options))
    }

    pub(crate) fn ready(&self) -> Result<&Ready> {
        let prepare =
            || self.prepare(true).map_err(|error| self.source.iter().fold(error, Error::at));
        self.ready.get_or_init(prepare).as_ref().map_err(Error::clone)
    }

    /// Reads the inputs, and makes the first run of every series without playing it. Unless it
    /// `may_fill`, a pair that never met is even by default.
    pub(super) fn prepare(&self, may_fill: bool) -> Result<Ready> {
        let shared = Default::default();
        let prepare = |problem: Problem| {
            let request = self.section.at(&problem.options, problem.episodes, &shared);
            let prepared = kinds::prepare(&self.environment, Request { may_fill, ..request })?;
            Ok((problem, prepared))
        };
        let problems: Vec<(Problem, Prepared)> =
            self.design.problems().into_iter().map(prepare).collect::<Result<_>>()?;
        let notes = distinct(problems.iter().flat_map(|(_, prepared)| prepared.notes.clone()));
        let mut ready =
            Ready { problems, series: self.design.series()?, notes, warnings: Vec::new() };
        let mut warnings = Vec::new();
        for series in &ready.series {
            if let Some(layout) =
                self.environment.layout(&ready.problems[series.problem].1.defaults)
            {
                self.learners[series.learner].check_size(&layout)?;
            }
        }
        for series in &ready.series {
            let run = self.start(&ready, series, self.design.seeds[0])?;
            warnings.extend(
                Self::warnings_of(&run)
                    .into_iter()
                    .map(|warning| format!("{}: {warning}", self.label(series))),
            );
        }
        ready.warnings = distinct(warnings);
        Ok(ready)
    }

    /// What the learner of `run` warns of, and whether it is scored by what it aims at.
    pub(crate) fn warnings_of(run: &Run) -> Vec<String> {
        let scored_by = run.agent().setting().objective();
        // The von Neumann winner is the Condorcet winner wherever there is one.
        let differs =
            |aim: &Objective| (*aim == Objective::Borda) != (scored_by == Objective::Borda);
        let mismatch = run.agent().objective().filter(differs).map(|aim| match aim {
            Objective::Borda => format!(
                "it aims at the best Borda score, but is scored against the {} winner; where those are different arms, its regret is linear",
                if scored_by == Objective::Condorcet { "Condorcet" } else { "von Neumann" }
            ),
            _ => "it aims at the Condorcet winner, but is scored by Borda; where those are different arms, its regret is linear. Set the environment's `objective` to \"condorcet\" to score it by its aim".to_owned(),
        });
        run.agent().warnings().into_iter().chain(mismatch).collect()
    }

    /// What a message calls a series.
    pub(crate) fn label(&self, series: &Series) -> String {
        let name = &self.design.learners[series.learner].name;
        if series.swept.is_empty() {
            format!("`{name}`")
        } else {
            format!("`{name}` ({})", describe(&series.swept))
        }
    }

    /// One run, before its first episode.
    pub(crate) fn start(&self, ready: &Ready, series: &Series, seed: u64) -> Result<Run> {
        let ((problem, prepared), kind) =
            (&ready.problems[series.problem], &self.learners[series.learner]);
        let environment = (prepared.instance)(seed)?;
        let setting = environment.setting().clone();
        Run::against(
            self.comparator(problem),
            environment,
            kind,
            &to_options(&series.options),
            problem.episodes,
            seed,
        )
        .map_err(|error| self.with_fitting_kinds(error, kind, &setting))
    }

    /// Adds the kinds that fit `setting` to `error`, if `kind` isn't one of them.
    fn with_fitting_kinds(&self, error: Error, kind: &LearnerKind, setting: &Setting) -> Error {
        let fits = |kind: &LearnerKind| kind.fits(setting, &Options::new());
        if fits(kind) {
            return error;
        }
        let names: Vec<&str> = self
            .catalogue
            .learners()
            .iter()
            .filter(|kind| fits(kind))
            .map(LearnerKind::name)
            .collect();
        Error::new(
            error.kind(),
            format!("{error}. The kinds that fit this environment are `{}`", names.join("`, `")),
        )
    }
}
