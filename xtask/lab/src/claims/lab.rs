//! Final regrets, from the same experiments that a user would write.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use advmdp_experiment::{Catalogue, Estimate, Experiment, RunOptions, Summary};
use mdp_core::{Feedback, Objective, Result};

/// A kind of learner with its options.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entrant {
    pub(super) kind: String,
    options: Vec<(&'static str, &'static str)>,
}

impl Entrant {
    pub(super) fn new(kind: &str) -> Self {
        Self { kind: kind.to_owned(), options: Vec::new() }
    }

    pub(super) fn uniform() -> Self {
        Self::new("uniform")
    }

    pub(super) fn with(mut self, key: &'static str, value: &'static str) -> Self {
        self.options.push((key, value));
        self
    }

    pub(super) fn theory(self) -> Self {
        self.with("tuning", "theory")
    }

    pub(super) fn is_theory(&self) -> bool {
        self.options.contains(&("tuning", "theory"))
    }

    /// Every built-in learner for `feedback` that doesn't aim at a Condorcet winner, and those that can be denied the transitions again.
    pub(super) fn all(feedback: Feedback) -> Vec<Self> {
        let mut all = Vec::new();
        for kind in Catalogue::new().learners() {
            // Of the kinds that take either feedback, `uniform` doesn't learn, and `ad-ftrl` is for duels only where memory matters.
            let fits =
                kind.feedback().unwrap_or(Feedback::Losses) == feedback && kind.name() != "uniform";
            if fits && kind.objective() != Some(Objective::Condorcet) {
                all.push(Self::new(kind.name()));
                if kind.keys().iter().any(|key| key.name() == "transitions") {
                    all.push(Self::new(kind.name()).with("transitions", "unknown"));
                }
            }
        }
        all
    }

    /// Whether it plays only episodes of one step.
    pub(super) fn is_bandit(&self) -> bool {
        Catalogue::new().learner(&self.kind).is_ok_and(|kind| kind.is_one_step())
    }
}

impl fmt::Display for Entrant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = self.options.iter().map(|(key, value)| {
            if value.starts_with(char::is_numeric) {
                format!("{key} {value}")
            } else {
                format!("{value} {key}")
            }
        });
        formatter.write_str(&qualified(&self.kind, options))
    }
}

/// A kind of environment with its keys.
#[derive(Clone, Debug)]
pub(super) struct Instance {
    kind: &'static str,
    keys: Vec<(&'static str, f64)>,
}

impl Instance {
    pub(super) fn new(kind: &'static str) -> Self {
        Self { kind, keys: Vec::new() }
    }

    /// With a horizon, a width, and so many actions or arms.
    pub(super) fn grid(kind: &'static str, sizes: [usize; 3]) -> Self {
        let choices = if kind.ends_with("preference") { "arms" } else { "actions" };
        let keys = ["horizon", "width", choices].into_iter().zip(sizes.map(|size| size as f64));
        Self { kind, keys: keys.collect() }
    }

    pub(super) fn with(mut self, key: &'static str, value: impl Into<f64>) -> Self {
        self.keys.push((key, value.into()));
        self
    }
}

impl fmt::Display for Instance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys = self.keys.iter().map(|(key, value)| format!("{key} {value}"));
        formatter.write_str(&qualified(self.kind, keys))
    }
}

fn qualified(kind: &str, details: impl Iterator<Item = String>) -> String {
    match details.collect::<Vec<_>>().join(", ") {
        details if details.is_empty() => format!("`{kind}`"),
        details => format!("`{kind}` ({details})"),
    }
}

/// Runs each experiment once, however many claims rest on it.
pub(super) struct Lab {
    pub(super) quick: bool,
    /// The seeds are this one and those after it.
    pub(super) first_seed: usize,
    /// The kinds of learner whose regret was sampled in some run, and not computed from the model.
    pub(super) sampled: BTreeSet<String>,
    catalogue: Catalogue,
    summaries: BTreeMap<String, Summary>,
}

impl Lab {
    pub(super) fn new(quick: bool) -> Self {
        let (sampled, summaries) = Default::default();
        Self {
            quick,
            first_seed: 0,
            sampled,
            catalogue: advmdp_tests::instances::catalogue(),
            summaries,
        }
    }

    /// The final regret for each seed.
    pub(super) fn regrets(
        &mut self,
        instance: &Instance,
        entrant: &Entrant,
        episodes: u64,
        seeds: usize,
    ) -> Result<Vec<f64>> {
        let summary = self.summary(instance, entrant, episodes, seeds)?;
        Ok(finals(summary.curves(mdp_core::Score::Regret).unwrap_or_default()))
    }

    /// The final dynamic regret as a share of that of `uniform` with the same seed.
    pub(super) fn dynamic_share(
        &mut self,
        instance: &Instance,
        entrant: &Entrant,
        episodes: u64,
        seeds: usize,
    ) -> Result<Estimate> {
        let mut regrets = |entrant| {
            let summary = self.summary(instance, entrant, episodes, seeds);
            summary.map(|summary| {
                finals(summary.curves(mdp_core::Score::DynamicRegret).unwrap_or_default())
            })
        };
        Ok(ratio(&regrets(entrant)?, &regrets(&Entrant::uniform())?))
    }

    fn summary(
        &mut self,
        instance: &Instance,
        entrant: &Entrant,
        episodes: u64,
        seeds: usize,
    ) -> Result<Summary> {
        let seeds = Vec::from_iter(self.first_seed..self.first_seed + seeds);
        let mut toml = format!("episodes = {episodes}\nseeds = {seeds:?}\n");
        toml += &format!("[environment]\nkind = {:?}\n", instance.kind);
        toml.extend(instance.keys.iter().map(|(key, value)| format!("{key} = {value}\n")));
        toml += &format!("[[learner]]\nkind = {:?}\n", entrant.kind);
        toml.extend(entrant.options.iter().map(|(key, value)| {
            format!(
                "{key} = {}\n",
                value.parse::<f64>().map_or(format!("{value:?}"), |number| number.to_string())
            )
        }));
        let summary = match self.summaries.get(&toml) {
            Some(summary) => summary.clone(),
            None => Experiment::from_toml(&toml, ".", &self.catalogue)
                .and_then(|experiment| experiment.run(&RunOptions::new())?.summaries())
                .map_err(|error| error.at(format_args!("{entrant} on {instance}")))?
                .swap_remove(0),
        };
        if !summary.exact {
            self.sampled.insert(summary.kind.clone());
        }
        self.summaries.insert(toml, summary.clone());
        Ok(summary)
    }

    /// The final regret as a share of that of `uniform` with the same seed.
    pub(super) fn share(
        &mut self,
        instance: &Instance,
        entrant: &Entrant,
        episodes: u64,
        seeds: usize,
    ) -> Result<Estimate> {
        let own = self.regrets(instance, entrant, episodes, seeds)?;
        Ok(ratio(&own, &self.regrets(instance, &Entrant::uniform(), episodes, seeds)?))
    }
}

fn finals(curves: &[Vec<f64>]) -> Vec<f64> {
    curves.iter().filter_map(|curve| curve.last().copied()).collect()
}

/// One figure over another, seed by seed.
pub(super) fn ratio(tops: &[f64], bottoms: &[f64]) -> Estimate {
    per_seed(tops.iter().zip(bottoms).map(|(top, bottom)| top / bottom))
}

pub(super) fn per_seed(samples: impl Iterator<Item = f64>) -> Estimate {
    Estimate::of(&samples.collect::<Vec<_>>())
}
