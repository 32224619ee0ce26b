//! Objectives whose costs differ so much in size that the simplex method would see only the largest.

use mdp_core::Result;

/// The most that the costs of one solve span.
const SPAN: f64 = 1e4;

/// The median size of the numbers that aren't 0.
pub(super) fn typical(numbers: impl Iterator<Item = f64>) -> f64 {
    let mut sizes = Vec::from_iter(numbers.map(f64::abs).filter(|&size| size > 0.0));
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}

pub(super) fn is_uneven(costs: &[f64]) -> bool {
    let sizes = || costs.iter().map(|cost| cost.abs()).filter(|&size| size > 0.0);
    sizes().fold(0.0, f64::max) > SPAN * SPAN * sizes().fold(f64::INFINITY, f64::min)
}

/// What `solve` gives for `costs`. Large costs are cut down to a cap first. An answer that uses none of
/// those is optimal for the true costs too, and otherwise the cap rises.
pub(super) fn minimise_uneven(
    costs: &[f64],
    solve: impl Fn(&[f64]) -> Result<Vec<f64>>,
) -> Result<Vec<f64>> {
    let least = costs
        .iter()
        .map(|cost| cost.abs())
        .filter(|&size| size > 0.0)
        .fold(f64::INFINITY, f64::min);
    let mut cap = if is_uneven(costs) {
        SPAN * costs.iter().fold(least, |most, cost| most.max(-cost))
    } else {
        f64::INFINITY
    };
    loop {
        let columns = solve(&Vec::from_iter(costs.iter().map(|cost| cost.min(cap))));
        let is_used =
            |at: usize| columns.as_ref().map_or(true, |columns| columns[at].abs() > 1e-11);
        let cut = (0..costs.len()).filter(|&at| costs[at] > cap && is_used(at)).map(|at| costs[at]);
        match cut.min_by(f64::total_cmp) {
            Some(cost) => cap = SPAN * cost,
            None => return columns,
        }
    }
}
