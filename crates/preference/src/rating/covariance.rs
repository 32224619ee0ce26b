//! The covariance of the ratings: the sandwich B⁺·M·B⁺, with M = Σ (o − p)²·xxᵀ.

use mdp_core::{Error, ErrorKind, Result};
use nalgebra::{DMatrix, DMatrixView};

use super::tally::Tally;

/// An arm needs this many wins and losses for their scatter to be trusted.
pub(super) const FEW_VOTES: f64 = 20.0;

/// For each arm, whether it has too few wins and losses.
pub(super) fn has_few_votes(arms: usize, tallies: &[Tally]) -> Vec<bool> {
    let mut decided = vec![0.0; arms];
    for tally in tallies {
        decided[tally.left] += tally.wins + tally.losses;
        decided[tally.right] += tally.wins + tally.losses;
    }
    decided.into_iter().map(|votes| votes < FEW_VOTES).collect()
}

/// The sandwich collapses on a handful of votes, on ties alone and on an unbeaten arm. There a pair
/// counts with at least the scatter that the model expects of it.
pub(super) fn sandwich(tallies: &[Tally], ratings: &[f64], prior: f64) -> Result<DMatrix<f64>> {
    let (arms, is_few) = (ratings.len(), has_few_votes(ratings.len(), tallies));
    let laplacian = |weight: &dyn Fn(&Tally, [f64; 2]) -> f64| {
        let mut matrix = DMatrix::identity(arms, arms).add_scalar(-1.0 / arms as f64) * prior;
        for tally in tallies {
            let (weight, i, j) = (weight(tally, tally.chances(ratings)), tally.left, tally.right);
            for (place, sign) in [((i, i), 1.0), ((j, j), 1.0), ((i, j), -1.0), ((j, i), -1.0)] {
                matrix[place] += sign * weight;
            }
        }
        matrix
    };
    // B is singular along equal shifts of all ratings, and M is 0 there, so any filling cancels.
    let mut bread = laplacian(&Tally::information);
    bread.add_scalar_mut(bread.diagonal().min() / arms as f64);
    let singular =
        || Error::new(ErrorKind::Numerical, "the counts differ too much in size for intervals");
    let bread = inverse(bread.as_view()).ok_or_else(singular)?;
    let meat = laplacian(&|tally, chances| {
        let is_guarded = prior > 0.0 || is_few[tally.left] || is_few[tally.right];
        tally.scatter(chances).max(if is_guarded { tally.information(chances) } else { 0.0 })
    });
    Ok(&bread * meat * &bread)
}

/// The inverse of a positive definite matrix, by halves, so that nearly all the work is in products.
fn inverse(matrix: DMatrixView<f64>) -> Option<DMatrix<f64>> {
    let size = matrix.nrows();
    if size <= 32 {
        return Some(matrix.into_owned().cholesky()?.inverse());
    }
    let (half, rest) = (size / 2, size - size / 2);
    let (first, below) =
        (inverse(matrix.view((0, 0), (half, half)))?, matrix.view((half, 0), (rest, half)));
    let coupling = below * &first;
    let second = inverse(
        (matrix.view((half, half), (rest, rest)) - &coupling * below.transpose()).as_view(),
    )?;
    let corner = -(&second * &coupling);
    let mut whole = DMatrix::zeros(size, size);
    whole.view_mut((0, 0), (half, half)).copy_from(&(first - coupling.transpose() * &corner));
    whole.view_mut((half, 0), (rest, half)).copy_from(&corner);
    whole.view_mut((0, half), (half, rest)).tr_copy_from(&corner);
    whole.view_mut((half, half), (rest, rest)).copy_from(&second);
    Some(whole)
}
