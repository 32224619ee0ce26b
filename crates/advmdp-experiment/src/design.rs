//! What an experiment is, apart from where its files are: its identity, and the runs that it makes.

use std::collections::{BTreeMap, BTreeSet};

use mdp_core::{Options, Result, Value, ensure, limits};
use serde::{Deserialize, Serialize};

use crate::input::digest;

/// Rises whenever a change to an algorithm changes the bits of any curve, so that old and new runs
/// are never mixed in one folder.
pub(crate) const REVISION: u32 = 1;
/// The most runs in an experiment: cells × learners × seeds.
pub(crate) const MOST_RUNS: usize = 1_000_000;

/// An option's value as JSON has it: a bare number or string.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "serde_json::Value", into = "serde_json::Value")]
pub(crate) struct Scalar(pub(crate) Value);

impl From<serde_json::Value> for Scalar {
    fn from(json: serde_json::Value) -> Self {
        Self(json.as_f64().map_or_else(|| json.as_str().unwrap_or_default().into(), Value::Number))
    }
}

impl From<Scalar> for serde_json::Value {
    fn from(Scalar(value): Scalar) -> Self {
        match value {
            Value::Number(number) if number.fract() == 0.0 && number.abs() < 9e15 => {
                (number as i64).into()
            }
            Value::Number(number) => number.into(),
            other => other.to_string().into(),
        }
    }
}

/// One value for each name.
pub(crate) type Point = BTreeMap<String, Scalar>;
/// The values that each name takes. More than one makes it a sweep.
pub(crate) type Grid = BTreeMap<String, Vec<Scalar>>;

pub(crate) fn to_point(options: &Options) -> Point {
    options.iter().map(|(name, value)| (name.to_owned(), Scalar(value.clone()))).collect()
}

pub(crate) fn to_options(point: &Point) -> Options {
    point.iter().fold(Options::new(), |options, (name, value)| options.with(name, value.0.clone()))
}

/// `name = value, …`.
pub(crate) fn describe(point: &Point) -> String {
    point.iter().map(|(name, value)| format!("{name} = {}", value.0)).collect::<Vec<_>>().join(", ")
}

fn size(grid: &Grid) -> f64 {
    grid.values().map(|values| values.len() as f64).product()
}

/// Every combination, the last name changing fastest.
fn points(grid: &Grid) -> Vec<Point> {
    grid.iter().fold(vec![Point::new()], |points, (name, values)| {
        let extended = |point: &Point, value: &Scalar| {
            point.clone().into_iter().chain([(name.clone(), value.clone())]).collect()
        };
        points
            .iter()
            .flat_map(|point| values.iter().map(move |value| extended(point, value)))
            .collect()
    })
}

fn swept(grid: &Grid, point: &Point) -> Point {
    point
        .iter()
        .filter(|(name, _)| grid[*name].len() > 1)
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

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
    pub(crate) revision: u32,
    pub(crate) environment: EnvironmentDesign,
    pub(crate) learners: Vec<LearnerDesign>,
    /// In rising order.
    pub(crate) seeds: Vec<u64>,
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

    pub(crate) fn problems(&self) -> Vec<Problem> {
        let problem = |mut options: Point| {
            let swept = swept(&self.environment.options, &options);
            let episodes = to_options(&options).number("episodes").unwrap_or(0.0) as u64;
            options.remove("episodes");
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

    /// Why the runs of `other` can't stand beside this design's, if they can't.
    pub(crate) fn conflict(&self, other: &Self) -> Option<String> {
        let (mine, theirs) = (&self.environment, &other.environment);
        if self.revision != other.revision {
            return Some(format!(
                "its algorithms are of revision {}, not {}",
                other.revision, self.revision
            ));
        }
        if mine.kind != theirs.kind {
            return Some(format!("its environment is `{}`, not `{}`", theirs.kind, mine.kind));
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
