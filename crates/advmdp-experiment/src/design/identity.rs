//! What an experiment is, apart from where its files are: its identity, and the runs that it makes.

use std::collections::{BTreeMap, BTreeSet};

use mdp_core::{Result, ensure, limits};
use serde::{Deserialize, Serialize};

use crate::built_in;
use crate::design::grid::{Grid, Point, describe, points, size, swept};
use crate::design::input::digest;

/// The most runs in an experiment: cells × learners × seeds.
pub(crate) const MOST_RUNS: usize = 1_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct EnvironmentDesign {
    pub(crate) kind: String,
    /// Its options, and `episodes`.
    pub(crate) options: Grid,
    /// The hash of each input's text.
    pub(crate) inputs: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LearnerDesign {
    pub(crate) name: String,
    pub(crate) kind: String,
    pub(crate) options: Grid,
    /// The power of T in its regret bound.
    pub(crate) exponent: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Design {
    pub(crate) environment: EnvironmentDesign,
    pub(crate) learners: Vec<LearnerDesign>,
    /// In rising order.
    pub(crate) seeds: Vec<u64>,
    /// The mark of the code of each outside kind that has one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) fingerprints: BTreeMap<String, String>,
    /// Whether its runs skip. A folder that was stored without this plays every episode, and suits either.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) fast_forward: Option<bool>,
}

/// The environment at one point of its grid.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub(crate) episodes: u64,
    pub(crate) options: Point,
    pub(crate) swept: Point,
}

/// One learner, at one point of its grid, on one problem. It has a run for each seed.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub(crate) problem: usize,
    pub(crate) learner: usize,
    pub(crate) options: Point,
    /// The learner's own swept values.
    pub(crate) own: Point,
    /// Those and the problem's.
    pub(crate) swept: Point,
    /// Series with the same swept values share this number.
    pub(crate) cell: usize,
    /// Names its runs, and stays the same when learners or seeds are added.
    key: String,
}

impl Series {
    pub(crate) fn run_name(&self, seed: u64) -> String {
        format!("{}-{seed}", self.key)
    }
}

impl Design {
    /// Checks what the other methods rely on. A design may have come from a file.
    pub(crate) fn check(&self) -> Result<()> {
        let series: f64 = self.learners.iter().map(|learner| size(&learner.options)).sum();
        let runs = size(&self.environment.options) * series * self.seeds.len() as f64;
        limits::check("runs (cells × learners × seeds)", runs, MOST_RUNS)?;
        let sound = runs >= 1.0
            && self.seeds.is_sorted_by(|a, b| a < b)
            && self.environment.options.contains_key("episodes");
        ensure!(sound, "an experiment needs episodes, a learner and distinct seeds");
        let mut columns = BTreeSet::from(["learner", "seed", "episode", "regret", "cell"]);
        let names = |grid: &'_ Grid| {
            grid.iter()
                .filter(|(_, values)| values.len() > 1)
                .map(|(name, _)| name.clone())
                .collect::<BTreeSet<_>>()
        };
        let (of_environment, of_learners) = (
            names(&self.environment.options),
            self.learners
                .iter()
                .flat_map(|learner| names(&learner.options))
                .collect::<BTreeSet<_>>(),
        );
        for name in of_environment.iter().chain(&of_learners) {
            ensure!(
                columns.insert(name),
                "`{name}` can't be swept here: curves.csv would have two columns of that name"
            );
        }
        Ok(())
    }

    pub(crate) fn skips(&self) -> bool {
        self.fast_forward == Some(true)
    }

    pub(crate) fn problems(&self) -> Vec<Problem> {
        let problem = |mut options: Point| {
            let swept = swept(&self.environment.options, &options);
            let episodes = options.remove("episodes").map_or(0, |episodes| episodes.whole());
            Problem { episodes, options, swept }
        };
        points(&self.environment.options).into_iter().map(problem).collect()
    }

    /// Problem by problem, then in the order of the learners.
    pub(crate) fn series(&self) -> Result<Vec<Series>> {
        let (mut all, mut cells) = (Vec::new(), BTreeMap::new());
        for (index, problem) in self.problems().into_iter().enumerate() {
            for (learner, design) in self.learners.iter().enumerate() {
                for options in points(&design.options) {
                    let own = swept(&design.options, &options);
                    let swept: Point =
                        problem.swept.clone().into_iter().chain(own.clone()).collect();
                    let next = cells.len();
                    let cell = *cells.entry(describe(&swept)).or_insert(next);
                    let key =
                        digest(serde_json::json!([design.name, swept]).to_string().as_bytes())?
                            [..16]
                            .to_owned();
                    all.push(Series { problem: index, learner, options, own, swept, cell, key });
                }
            }
        }
        Ok(all)
    }

    /// The kinds that have a built-in kind's name, but the user's own code.
    pub(crate) fn replaced_kinds(&self) -> BTreeSet<&str> {
        let is_replaced = |kind: &&str| {
            if *kind == self.environment.kind {
                *kind == built_in::FILES
                    || built_in::environments().iter().any(|own| own.name() == *kind)
            } else {
                self.uses(kind) && built_in::learners().iter().any(|own| own.name() == *kind)
            }
        };
        self.fingerprints.keys().map(String::as_str).filter(is_replaced).collect()
    }

    fn uses(&self, kind: &str) -> bool {
        self.environment.kind == kind || self.learners.iter().any(|learner| learner.kind == kind)
    }

    /// Why the runs of `other` can't stand beside this design's, if they can't.
    pub(crate) fn conflict(&self, other: &Self) -> Option<String> {
        let (mine, theirs) = (&self.environment, &other.environment);
        if let Some((own, held)) = self.fast_forward.zip(other.fast_forward)
            && own != held
        {
            return Some(format!("its `fast_forward` is {held}, not {own}"));
        }
        if mine.kind != theirs.kind {
            return Some(format!("its environment is `{}`, not `{}`", theirs.kind, mine.kind));
        }
        let replaced = self.replaced_kinds();
        let held = other.replaced_kinds();
        let mut disputed = replaced.symmetric_difference(&held);
        if let Some(kind) = disputed.find(|kind| self.uses(kind) && other.uses(kind)) {
            let whose = if held.contains(kind) {
                "your own, not the built-in one"
            } else {
                "the built-in one, not your own"
            };
            return Some(format!("its `{kind}` is {whose}"));
        }
        let is_changed = |own: &(&String, &String)| {
            other.fingerprints.get(own.0).is_some_and(|theirs| theirs != own.1)
        };
        if let Some((kind, _)) = self.fingerprints.iter().find(is_changed) {
            return Some(format!(
                "the code or data of `{kind}` has changed since its runs were made"
            ));
        }
        let input = || {
            differing(&mine.inputs, &theirs.inputs).map(|key| format!("its `{key}` is different"))
        };
        let learner = |theirs: &LearnerDesign| {
            let mine = self.learners.iter().find(|mine| mine.name == theirs.name)?;
            let kind = (mine.kind != theirs.kind)
                .then(|| format!("`kind` is `{}`, not `{}`", theirs.kind, mine.kind));
            let change = kind.or_else(|| change(&mine.options, &theirs.options))?;
            Some(format!("in its learner `{}`, {change}", theirs.name))
        };
        change(&mine.options, &theirs.options)
            .map(|change| format!("its {change}"))
            .or_else(input)
            .or_else(|| other.learners.iter().find_map(learner))
    }

    /// Why this design is not `other`, or `other` with more seeds or learners, if it isn't.
    pub(crate) fn fails_to_extend(&self, other: &Self) -> Option<String> {
        let learner = other
            .learners
            .iter()
            .find(|theirs| self.learners.iter().all(|mine| mine.name != theirs.name));
        let seed = other.seeds.iter().find(|seed| self.seeds.binary_search(seed).is_err());
        self.conflict(other)
            .or_else(|| {
                learner.map(|learner| {
                    format!(
                        "it also has the learner `{}`, and learners can only be added",
                        learner.name
                    )
                })
            })
            .or_else(|| {
                seed.map(|seed| format!("it also has the seed {seed}, and seeds can only be added"))
            })
    }

    /// What would make this design extend `other`, if it lacks only seeds or learners.
    pub(crate) fn way_to_extend(&self, other: &Self) -> Option<String> {
        if self.conflict(other).is_some() {
            return None;
        }
        let mut whole = self.clone();
        whole.absorb(other);
        let mut steps = Vec::new();
        if whole.learners.len() > self.learners.len() {
            steps.push("list all of its learners too".to_owned());
        }
        let count = whole.seeds.len();
        if count > self.seeds.len() {
            steps.push(if whole.seeds.iter().copied().eq(0..count as u64) {
                format!("run with `--seeds {count}` or `seeds = {count}`")
            } else {
                "list all of its seeds too".to_owned()
            });
        }
        (!steps.is_empty()).then(|| steps.join(" and "))
    }

    /// Adds the seeds and learners of a design that doesn't conflict.
    pub(crate) fn absorb(&mut self, other: &Self) {
        if other.fails_to_extend(self).is_none() {
            self.learners.clone_from(&other.learners);
        }
        let new: Vec<_> = other
            .learners
            .iter()
            .filter(|theirs| self.learners.iter().all(|mine| mine.name != theirs.name))
            .cloned()
            .collect();
        self.learners.extend(new);
        self.fingerprints.extend(other.fingerprints.clone());
        self.seeds = self
            .seeds
            .iter()
            .chain(&other.seeds)
            .copied()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
    }
}

/// The first option that differs, with both its values.
fn change(mine: &Grid, theirs: &Grid) -> Option<String> {
    let key = differing(mine, theirs)?;
    let shown = |grid: &Grid| match grid.get(key).map(Vec::as_slice) {
        None => "the default".to_owned(),
        Some([value]) => value.0.to_string(),
        Some(values) => serde_json::json!(values).to_string(),
    };
    Some(format!("`{key}` is {}, not {}", shown(theirs), shown(mine)))
}

fn differing<'a, T: PartialEq>(
    left: &'a BTreeMap<String, T>,
    right: &'a BTreeMap<String, T>,
) -> Option<&'a String> {
    left.keys().chain(right.keys()).find(|key| left.get(*key) != right.get(*key))
}
