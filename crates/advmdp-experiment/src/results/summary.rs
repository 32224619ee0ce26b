//! One learner's results over all seeds.

use std::collections::BTreeMap;

use mdp_core::{Comparator, Options, Result, Score};

use crate::design::grid::to_options;
use crate::results::finished::{Results, Runs, distinct};
use crate::results::revisions;
use crate::statistics::estimate::Estimate;

/// One learner's results over all seeds, in one cell of a sweep.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The learner's name.
    pub name: String,
    /// Its kind.
    pub kind: String,
    /// The number of its cell. Summaries with the same swept values share it.
    pub cell: usize,
    /// The swept values, which is none without a sweep.
    pub swept: Options,
    /// The episodes in each run.
    pub episodes: u64,
    /// The learner's parameters at the last episode of the first seed.
    pub parameters: Options,
    /// Which of them are only the last values of a schedule.
    pub scheduled: Vec<String>,
    /// The mean over the seeds of each of the learner's own figures, such as `tracker`'s `fallback_share`.
    pub diagnostics: BTreeMap<String, f64>,
    /// What the learner warned of at the end of any of its runs.
    pub warnings: Vec<String>,
    /// Whether all regret was computed from the model, and none sampled.
    pub exact: bool,
    /// Whether the episodes that teach it nothing were skipped.
    pub fast_forward: bool,
    /// The final regret. Its mean is NaN if it is [missing](Self::missing_regret).
    pub regret: Estimate,
    /// The final dynamic regret, unless a run [has none](mdp_core::Run::curve).
    pub dynamic_regret: Option<Estimate>,
    /// The expected total loss, unless a run was stored without it.
    pub loss: Option<Estimate>,
    /// The power of the episode that the regret grows as, over the last nine tenths of a run.
    /// There is none where a regret isn't positive. For growth across a sweep, see [`Results::sweep_slopes`].
    pub exponent: Option<Estimate>,
    /// The time of all its runs, added up.
    pub seconds: f64,
    /// The episodes that the curves are recorded at.
    pub curve_episodes: Vec<u64>,
    /// The revisions of the algorithms that played its runs, in rising order.
    pub revisions: Vec<u32>,
    /// What the regret is against: `history-dependent` or `markov` policies, or `none`.
    pub comparator: String,
    /// Why there is no regret, if there is none.
    pub missing_regret: Option<String>,
    curves: Vec<(Score, Vec<Vec<f64>>)>,
}

impl Runs<'_> {
    /// Why the runs have no mean regret, if they have none.
    pub(crate) fn missing_regret(&self) -> Option<String> {
        let own = self.records.iter().find_map(|record| record.missing_regret.clone());
        let differ = self.records.iter().any(|run| run.comparator != self.records[0].comparator);
        let reason = "the seeds' regrets are against different comparators; set the environment's `comparator`";
        own.or_else(|| differ.then(|| reason.to_owned()))
    }

    pub(crate) fn comparator(&self) -> &str {
        match self.missing_regret() {
            Some(_) => Comparator::None.word(),
            None => &self.records[0].comparator,
        }
    }

    /// The episodes that the curves are recorded at.
    pub(crate) fn episodes(&self) -> Vec<u64> {
        self.records[0].episodes()
    }

    /// Each seed's curve of `score`, if all have one.
    pub(crate) fn curves(&self, score: Score) -> Option<Vec<Vec<f64>>> {
        if score == Score::Regret && self.missing_regret().is_some() {
            return None;
        }
        self.records.iter().map(|record| record.values(score)).collect()
    }

    /// Each seed's final `score`.
    pub(crate) fn finals(&self, score: Score) -> Option<Vec<f64>> {
        self.curves(score)?.iter().map(|curve| curve.last().copied()).collect()
    }

    pub(crate) fn estimate(&self, score: Score) -> Option<Estimate> {
        self.finals(score).map(|finals| Estimate::of(&finals))
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        distinct(self.records.iter().flat_map(|record| record.warnings.clone()))
    }

    pub(crate) fn revisions(&self) -> Vec<u32> {
        revisions::of(self.records.iter().copied())
    }

    /// The mean of each of the learner's own figures, over the runs that have it.
    pub(crate) fn diagnostics(&self) -> BTreeMap<String, f64> {
        let mut figures = BTreeMap::<_, Vec<f64>>::new();
        for (name, value) in self.records.iter().flat_map(|record| &record.diagnostics) {
            if let mdp_core::Value::Number(number) = value.0 {
                figures.entry(name).or_default().push(number);
            }
        }
        figures
            .into_iter()
            .map(|(name, values)| (name.clone(), mdp_core::math::mean(&values)))
            .collect()
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.records.iter().all(|record| record.exact)
    }

    /// Each seed's regret over the last nine tenths of its run, with the episodes.
    pub(crate) fn late_regrets(&self) -> Option<Vec<Vec<(f64, f64)>>> {
        let episodes = self.episodes();
        let late = |curve: Vec<f64>| {
            let points = episodes.iter().zip(curve);
            let late = points.filter(|point| *point.0 >= self.problem.episodes / 10);
            late.map(|(&episode, regret)| (episode as f64, regret)).collect()
        };
        Some(self.curves(Score::Regret)?.into_iter().map(late).collect())
    }

    pub(crate) fn fitted_exponent(&self) -> Option<Estimate> {
        Estimate::exponent(self.late_regrets()?)
    }
}

impl Summary {
    /// For each seed, the `score` after each of the [`curve_episodes`](Self::curve_episodes), unless
    /// a run [has none](mdp_core::Run::curve).
    pub fn curves(&self, score: Score) -> Option<&[Vec<f64>]> {
        self.curves.iter().find(|own| own.0 == score).map(|own| &own.1[..])
    }

    /// The final regret that this `share` of the runs, from 0 to 1, stay below. Between two runs it
    /// is interpolated. It is NaN if the regret is missing.
    pub fn quantile(&self, share: f64) -> f64 {
        let curves = self.curves(Score::Regret).unwrap_or_default();
        let mut finals = Vec::from_iter(curves.iter().filter_map(|curve| curve.last().copied()));
        finals.sort_by(f64::total_cmp);
        let place = share.clamp(0.0, 1.0) * (finals.len() as f64 - 1.0);
        let at = |place: f64| finals.get(place as usize).copied().unwrap_or(f64::NAN);
        at(place) + place.fract() * (at(place.ceil()) - at(place))
    }

    pub(crate) fn new(runs: &Runs) -> Self {
        let scores = [Score::Regret, Score::DynamicRegret, Score::Loss].into_iter();
        Self {
            name: runs.name.to_owned(),
            kind: runs.kind.to_owned(),
            cell: runs.series.cell,
            swept: to_options(&runs.series.swept),
            episodes: runs.problem.episodes,
            parameters: to_options(&runs.records[0].parameters),
            diagnostics: runs.diagnostics(),
            scheduled: runs.records[0].scheduled.clone(),
            warnings: runs.warnings(),
            exact: runs.is_exact(),
            fast_forward: runs.records[0].fast_forward,
            regret: runs.estimate(Score::Regret).unwrap_or_else(|| Estimate::of(&[f64::NAN])),
            dynamic_regret: runs.estimate(Score::DynamicRegret),
            loss: runs.estimate(Score::Loss),
            exponent: runs.fitted_exponent(),
            seconds: runs.records.iter().map(|record| record.seconds).sum(),
            curve_episodes: runs.episodes(),
            revisions: runs.revisions(),
            comparator: runs.comparator().to_owned(),
            missing_regret: runs.missing_regret(),
            curves: scores.filter_map(|score| Some((score, runs.curves(score)?))).collect(),
        }
    }
}

impl Results {
    /// One summary for each learner, in each cell of a sweep.
    pub fn summaries(&self) -> Result<Vec<Summary>> {
        Ok(self.runs()?.iter().map(Summary::new).collect())
    }
}
