//! Costs with the same minimisers, from which whatever can't be avoided has been taken out.
//!
//! Adding P·V − V(s) to each cost changes every occupancy's total by the same amount. With V the optimal
//! value, each state's best action then costs 0, and an enormous cost that no policy escapes no longer
//! drowns the ordinary ones beside it. V is carried in two doubles, which hold 32 digits.

use mdp_core::{Action, Mdp, Result, ensure};

/// What rounding may do to a [`Wide`] in one layer, relative to its size.
const ROUNDING: f64 = 1e-31;

/// The sum of a double and a far smaller one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Wide(f64, f64);

impl Wide {
    fn sum(one: f64, other: f64) -> Self {
        let sum = one + other;
        let part = sum - one;
        Self(sum, (one - (sum - part)) + (other - part))
    }

    fn plus(self, other: Self) -> Self {
        let (high, low) = (Self::sum(self.0, other.0), Self::sum(self.1, other.1));
        let first = Self::sum(high.0, high.1 + low.0);
        Self::sum(first.0, first.1 + low.1)
    }

    fn minus(self, other: Self) -> Self {
        self.plus(Self(-other.0, -other.1))
    }

    fn times(self, factor: f64) -> Self {
        let product = self.0 * factor;
        Self::sum(product, libm::fma(self.0, factor, -product) + self.1 * factor)
    }
}

/// Each pair's advantage under `costs`, and the largest size of a reachable state's value. It is an error
/// if even 32 digits can't tell two actions apart.
pub(crate) fn advantages(mdp: &Mdp, costs: &[f64]) -> Result<(Vec<f64>, f64)> {
    let (layout, reachable) = (mdp.layout(), mdp.reachable());
    let (mut values, mut advantages, mut largest) =
        (vec![Wide::default(); layout.state_count()], vec![0.0; costs.len()], 0.0_f64);
    for state in layout.states().rev().filter(|state| reachable[state.index()]) {
        let (pairs, row) =
            (layout.pairs(state), |action| mdp.successors(state, Action::new(action)));
        let expected = |action| {
            // From the likeliest successor, so that a row which misses 1 by rounding adds nothing.
            let likeliest = row(action).max_by(|a, b| a.1.total_cmp(&b.1));
            let base = likeliest.map_or(Wide::default(), |next| values[next.0.index()]);
            row(action)
                .fold(base, |sum, (next, p)| sum.plus(values[next.index()].minus(base).times(p)))
        };
        let (later, costs) =
            (Vec::from_iter((0..pairs.len()).map(expected)), &costs[pairs.clone()]);
        let gap = |one: usize, other: usize| {
            later[one].minus(later[other]).plus(Wide::sum(costs[one], -costs[other])).0
        };
        let best = (1..pairs.len())
            .fold(0, |best, action| if gap(action, best) < 0.0 { action } else { best });
        let noise = ROUNDING * layout.horizon() as f64 * later[best].0.abs();
        for (action, advantage) in advantages[pairs].iter_mut().enumerate() {
            *advantage = gap(action, best).max(0.0);
            ensure!(
                gap(action, best).is_finite()
                    && (noise < 1e-7 || *advantage > 1e7 * noise || row(action).eq(row(best))),
                Numerical,
                "the costs differ too much in size: beside a total of {:.1e}, the actions of state `{}` can't be told apart",
                later[best].0,
                layout.state_name(state)
            );
        }
        values[state.index()] = later[best].plus(Wide(costs[best], 0.0));
        largest = largest.max(values[state.index()].0.abs());
    }
    Ok((advantages, largest))
}
