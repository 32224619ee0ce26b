//! The KL projection onto the occupancies of a confidence box, as a conic program.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{ExponentialConeT, NonnegativeConeT, SupportedConeT, ZeroConeT};
use mdp_core::{Action, Layout, Random, Result, State};
use occupancy::ConfidenceBox;

use crate::polytope::solve_conic;

/// A box around random rows, in which each width is uniform up to `widest`.
pub fn random_box(layout: &Layout, widest: f64, random: &mut Random) -> Result<ConfidenceBox> {
    let mut row = Vec::new();
    ConfidenceBox::new(layout, |_, _, next| {
        let later = layout.layer_range(layout.layer_of(next));
        if next.index() == later.start {
            row = later.clone().map(|_| 0.02 - libm::log1p(-random.uniform())).collect();
        }
        (row[next.index() - later.start] / row.iter().sum::<f64>(), widest * random.uniform())
    })
}

/// Entry k has the columns 2k, for q, and 2k + 1, for a bound on −q·log q.
pub struct ConicProjection {
    /// The pair of each entry.
    pairs: Vec<usize>,
    matrix: CscMatrix<f64>,
    totals: Vec<f64>,
    cones: Vec<SupportedConeT<f64>>,
}

impl ConicProjection {
    /// The constraints of `kernels`, all of whose states must be reachable.
    pub fn new(kernels: &ConfidenceBox) -> Self {
        let (layout, mut pairs, mut terms) = (kernels.layout(), Vec::new(), Vec::new());
        let mut totals = layout.start().to_vec();
        totals.resize(layout.state_count(), 0.0);
        for state in layout.states() {
            let later = layout.layer_range(layout.layer_of(state) + 1);
            for (action, pair) in layout.pairs(state).enumerate() {
                let own = pairs.len()..pairs.len() + later.len().max(1);
                pairs.resize(own.end, pair);
                terms.extend(own.clone().map(|entry| (state.index(), 2 * entry, 1.0)));
                for (entry, next) in own.clone().zip(later.clone()) {
                    terms.push((next, 2 * entry, -1.0));
                    let (least, most) = kernels
                        .interval(state, Action::new(action), State::new(next))
                        .unwrap_or_default();
                    // An end at 0 or 1 constrains nothing.
                    for (end, sign) in [(least, 1.0), (most, -1.0)]
                        .into_iter()
                        .filter(|end| end.0 > 0.0 && end.0 < 1.0)
                    {
                        let factor = |other| sign * (end - f64::from(other == entry));
                        terms.extend(
                            own.clone().map(|other| (totals.len(), 2 * other, factor(other))),
                        );
                        totals.push(0.0);
                    }
                }
            }
        }
        let mut cones = vec![
            ZeroConeT(layout.state_count()),
            NonnegativeConeT(totals.len() - layout.state_count()),
        ];
        for entry in 0..pairs.len() {
            terms
                .extend([(totals.len(), 2 * entry + 1, -1.0), (totals.len() + 1, 2 * entry, -1.0)]);
            totals.extend([0.0, 0.0, 1.0]);
            cones.push(ExponentialConeT());
        }
        let (rows, columns, values) = terms.into_iter().collect();
        let matrix =
            CscMatrix::new_from_triplets(totals.len(), 2 * pairs.len(), rows, columns, values);
        Self { pairs, matrix, totals, cones }
    }

    /// The q that minimises ⟨q, `costs`⟩ + KL(q ‖ exp `logs`).
    pub fn solve(&self, logs: &[f64], costs: &[f64], tolerance: Option<f64>) -> Result<Vec<f64>> {
        let objective = Vec::from_iter(
            self.pairs.iter().zip(logs).flat_map(|(&pair, log)| [costs[pair] - log, -1.0]),
        );
        let solution = solve_conic(&objective, &self.matrix, &self.totals, &self.cones, tolerance)?;
        Ok(solution.into_iter().step_by(2).collect())
    }
}
