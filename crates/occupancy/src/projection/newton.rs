//! Newton's step for the guesses, by eliminating one layer after another.
//!
//! Write r = log q − guess, and dv for the change in the multipliers. Each state s′ after the first
//! layer must keep its balance, where β is the share of its inflow that comes from a pair:
//!
//! ```text
//! Σ π·p·dv(after s′) − dv(s′) = r(s′) + Σ β·(p·dv(layer of s′) + d log p(s′) − dv(s) − r(s))
//! ```
//!
//! That is a block-tridiagonal system. Its entries are all shares, so it stays well scaled however
//! small an occupancy is.

use nalgebra::{DMatrix, DVector};

use super::passes::Iterate;

/// For one layer: the chance of each next state under the policy.
fn kernel(iterate: &Iterate, layer: usize) -> DMatrix<f64> {
    let layout = &iterate.layout;
    let mut kernel = DMatrix::zeros(layout.layer(layer).len(), layout.layer_range(layer + 1).len());
    for (row, state) in layout.layer(layer).enumerate() {
        for pair in layout.pairs(state) {
            let moves = &iterate.moves[iterate.moves_of(pair..pair + 1)];
            kernel
                .row_mut(row)
                .iter_mut()
                .zip(moves)
                .for_each(|(sum, step)| *sum += iterate.policy[pair] * step.chance);
        }
    }
    kernel
}

/// For the layer after `layer`: each state's β summed by source state, and the matrix of its own dv.
fn inflow(iterate: &Iterate, layer: usize) -> [DMatrix<f64>; 2] {
    let (layout, width) = (&iterate.layout, iterate.layout.layer(layer + 1).len());
    let mut sources = DMatrix::zeros(width, layout.layer(layer).len());
    let mut own = DMatrix::identity(width, width);
    let (mut all, mut free) = (vec![0.0; width], vec![0.0; width]);
    for (column, state) in layout.layer(layer).enumerate() {
        for pair in layout.pairs(state) {
            let row = iterate.moves_of(pair..pair + 1);
            let (moves, shares) = (&iterate.moves[row.clone()], &iterate.shares[row]);
            let free_mass: f64 =
                moves.iter().filter(|step| step.is_free).map(|step| step.chance).sum();
            for (next, (step, &share)) in moves.iter().zip(shares).enumerate() {
                (all[next], free[next]) = (share, if step.is_free { share } else { 0.0 });
                sources[(next, column)] += share;
                own[(next, next)] += free[next];
            }
            for (step, sums) in moves.iter().zip(own.as_mut_slice().chunks_exact_mut(width)) {
                let part =
                    if step.is_free && free_mass > 0.0 { step.chance / free_mass } else { 0.0 };
                for ((sum, all), free) in sums.iter_mut().zip(&all).zip(&free) {
                    *sum += all * step.chance - free * part;
                }
            }
        }
    }
    [sources, own]
}

/// The change in each guess that would end the `residuals`, or `None` if the system is singular.
pub(super) fn step(iterate: &Iterate, residuals: &[f64]) -> Option<Vec<f64>> {
    let layout = &iterate.layout;
    let residual = |layer| DVector::from_column_slice(&residuals[layout.layer_range(layer)]);
    let kernels = Vec::from_iter((0..layout.horizon()).map(|layer| kernel(iterate, layer)));
    // A layer's dv is a matrix times the next layer's, plus a vector.
    let mut rules = vec![(kernels[0].clone(), DVector::zeros(kernels[0].nrows()))];
    for layer in 1..layout.horizon() {
        let ([sources, own], (matrix, vector)) = (inflow(iterate, layer - 1), &rules[layer - 1]);
        let factors = (own - product(&sources, matrix)).lu();
        let right = &sources * (vector + residual(layer - 1)) - residual(layer);
        rules.push((factors.solve(&kernels[layer])?, factors.solve(&right)?));
    }
    let (mut changes, mut later) = (vec![0.0; residuals.len()], DVector::zeros(0));
    for (layer, (matrix, vector)) in rules.iter().enumerate().skip(1).rev() {
        let own = matrix * &later + vector;
        changes[layout.layer_range(layer)]
            .copy_from_slice((&kernels[layer] * &later - &own).as_slice());
        later = own;
    }
    changes.iter().all(|change| change.is_finite()).then_some(changes)
}

/// A product taken column by column. nalgebra's own picks its instructions by the processor, which
/// changes the bits.
fn product(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    let mut product = DMatrix::zeros(left.nrows(), right.ncols());
    for (mut column, factors) in product.column_iter_mut().zip(right.column_iter()) {
        column.gemv(1.0, left, &factors, 0.0);
    }
    product
}
