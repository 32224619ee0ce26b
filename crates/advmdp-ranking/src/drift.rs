//! Whether a dated log's preferences changed.

use std::collections::BTreeMap;

use advmdp_formats::{PairResults, Selection};
use preference::normal_below;

/// The most chance that a log without a change is said to have one.
const LEVEL: f64 = 0.01;
/// The least move in an arm's share of the wins that is reported. A long log always drifts a little.
const LEAST_SHIFT: f64 = 0.05;
/// The least variance of an arm's later wins at which they are taken to be normal.
const LEAST_VARIANCE: f64 = 2.5;

/// The clearest change in a log.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drift {
    /// The first window after it.
    pub(crate) window: usize,
    pub(crate) arm: usize,
    /// How far the arm's share of the wins moved, against the same opponents.
    pub(crate) shift: f64,
    deviations: f64,
}

/// The duels of one pair, on the same sides and in the same state.
#[derive(Clone, Copy, Default)]
struct Stratum {
    duels: f64,
    /// These are the first arm's.
    wins: f64,
    later_duels: f64,
    later_wins: f64,
}

/// The sums over strata of the Cochran–Mantel–Haenszel test, which compares later duels with earlier ones.
#[derive(Clone, Copy, Default)]
struct Contrast {
    /// The later wins, less those that are expected if nothing changed.
    excess: f64,
    variance: f64,
    /// What the excess would be if the share of the wins had risen by 1.
    weight: f64,
}

impl Stratum {
    fn contrast(self) -> Contrast {
        let share = (self.wins / self.duels).clamp(0.0, 1.0);
        let weight = self.later_duels * (self.duels - self.later_duels) / self.duels;
        let correction = self.duels / (self.duels - 1.0).max(self.duels / 2.0);
        Contrast {
            excess: self.later_wins - share * self.later_duels,
            variance: correction * weight * share * (1.0 - share),
            weight,
        }
    }
}

/// Tests each arm at each cut between two windows. Only duels of one stratum are compared, so a new mix of
/// opponents, sides or states is no change. `widening` is the factor by which clusters widen an arm's interval.
pub(crate) fn find(rows: &Selection, widening: &[f64]) -> Option<Drift> {
    let results = rows.results();
    let mut strata: BTreeMap<_, Stratum> = BTreeMap::new();
    for &PairResults { state, arms, wins, .. } in &results {
        let stratum = strata.entry((state, arms)).or_default();
        stratum.duels += wins[0] + wins[1];
        stratum.wins += wins[0];
    }
    let mut contrasts = vec![Contrast::default(); widening.len()];
    let mut clearest: Option<Drift> = None;
    let mut tests = 0.0;
    for window in results.chunk_by(|one, other| one.window == other.window).rev() {
        for &PairResults { state, arms, wins, .. } in window {
            let stratum = strata.entry((state, arms)).or_default();
            let old = stratum.contrast();
            stratum.later_duels += wins[0] + wins[1];
            stratum.later_wins += wins[0];
            let new = stratum.contrast();
            for (arm, sign) in arms.into_iter().zip([1.0, -1.0]) {
                contrasts[arm].excess += sign * (new.excess - old.excess);
                contrasts[arm].variance += new.variance - old.variance;
                contrasts[arm].weight += new.weight - old.weight;
            }
        }
        for (arm, &Contrast { excess, variance, weight }) in contrasts.iter().enumerate() {
            if variance < LEAST_VARIANCE {
                continue;
            }
            tests += 1.0;
            let deviations = excess.abs() / (variance.sqrt() * widening[arm]);
            let shift = excess / weight;
            if shift.abs() >= LEAST_SHIFT && clearest.is_none_or(|it| deviations > it.deviations) {
                clearest = Some(Drift { window: window[0].window, arm, shift, deviations });
            }
        }
    }
    clearest.filter(|drift| 2.0 * tests * normal_below(-drift.deviations) < LEVEL)
}
