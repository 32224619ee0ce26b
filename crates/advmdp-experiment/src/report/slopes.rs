//! How the final regret grows with a swept number.

use std::collections::BTreeSet;

use mdp_core::{Options, Result, Score};

use super::plots::{Sweep, all_have, label, sweeps};
use crate::design::grid::{to_options, to_point};
use crate::results::finished::{Results, Runs};
use crate::statistics::estimate::Estimate;

/// The slopes of a curve's two halves, on log-log axes, may differ by this much in a power law.
const MOST_BEND: f64 = 0.25;

/// One learner's final regret as a power of a swept number. It compares separate runs, whereas
/// [`Summary::exponent`](crate::Summary::exponent) describes the curve within a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepSlope {
    /// The learner's name.
    pub name: String,
    /// The swept key, such as `episodes`.
    pub key: String,
    /// The values of the other swept keys.
    pub others: Options,
    /// The least-squares slope on log-log axes, fitted to each seed. There is none if a final regret
    /// isn't positive, or if the means [bend](Self::bends).
    pub slope: Option<Estimate>,
    /// Whether the mean regrets bend too much on log-log axes to be a power.
    pub bends: bool,
}

impl SweepSlope {
    fn fit(sweep: &Sweep, key: &str) -> Self {
        let first = sweep.points[0].1;
        let finals = Vec::from_iter(
            sweep.points.iter().filter_map(|(x, runs)| Some((*x, runs.finals(Score::Regret)?))),
        );
        let of_seed = |seed: usize| finals.iter().map(|(x, finals)| (*x, finals[seed])).collect();
        let means =
            Vec::from_iter(finals.iter().map(|(x, finals)| (*x, Estimate::of(finals).mean)));
        let slope = Estimate::exponent((0..first.records.len()).map(of_seed));
        let bends = slope.is_some() && bends(&means);
        let mut others = first.series.swept.clone();
        others.remove(key);
        Self {
            name: first.name.to_owned(),
            key: key.to_owned(),
            others: to_options(&others),
            slope: slope.filter(|_| !bends),
            bends,
        }
    }

    pub(super) fn label(&self) -> String {
        label(&self.name, &to_point(&self.others))
    }

    pub(super) fn text(&self) -> String {
        power_text(self.slope, self.bends)
    }
}

/// Whether the curve through `points` is plainly no straight line on log-log axes.
pub(super) fn bends(points: &[(f64, f64)]) -> bool {
    let middle = (points[0].0 * points[points.len() - 1].0).sqrt();
    let cut = points.partition_point(|point| point.0 <= middle).saturating_sub(1);
    // However the points are spaced, each half needs two of them.
    let cut = if points.len() > 2 { cut.clamp(1, points.len() - 2) } else { cut };
    let slopes = [&points[..=cut], &points[cut..]].map(|half| Estimate::exponent([half.to_vec()]));
    matches!(slopes, [Some(early), Some(late)] if (early.mean - late.mean).abs() > MOST_BEND)
}

/// A fitted power, as a table shows it.
pub(super) fn power_text(power: Option<Estimate>, bends: bool) -> String {
    match power {
        Some(power) => format!("{power:.2}"),
        None if bends => "not a power".to_owned(),
        None => "–".to_owned(),
    }
}

/// The slopes against `key`. Bounds speak of regret alone, and no power describes a sweep through 0.
pub(super) fn sweep_slopes(all: &[Runs], key: &str) -> Vec<SweepSlope> {
    let sweeps = sweeps(all, key);
    if !all_have(all, Score::Regret) || sweeps.iter().any(|sweep| sweep.points[0].0 <= 0.0) {
        return Vec::new();
    }
    sweeps.iter().map(|sweep| SweepSlope::fit(sweep, key)).collect()
}

impl Results {
    /// Each learner's final regret as a power of each swept key whose values are positive numbers.
    /// It is empty unless every run has a regret.
    pub fn sweep_slopes(&self) -> Result<Vec<SweepSlope>> {
        let all = self.runs()?;
        let keys = BTreeSet::from_iter(all.iter().flat_map(|runs| runs.series.swept.keys()));
        Ok(keys.into_iter().flat_map(|key| sweep_slopes(&all, key)).collect())
    }
}
