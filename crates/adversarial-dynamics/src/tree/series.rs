//! exp(x) − 1 and log(1 + x), by their Taylor series where x is small, as most charges are.
//!
//! The terms are grouped in pairs, so that few products wait for another.

/// Below this, the terms that are left out are less than the rounding of the sum.
const SMALL: f64 = 1.0 / 64.0;

/// exp(`x`) − 1.
#[inline(always)]
pub(super) fn expm1(x: f64) -> f64 {
    if x.abs() >= SMALL {
        return libm::expm1(x);
    }
    let square = x * x;
    let low = 1.0 / 2.0 + x * (1.0 / 6.0);
    let middle = 1.0 / 24.0 + x * (1.0 / 120.0);
    let high = 1.0 / 720.0 + x * (1.0 / 5040.0);
    (x + square * low) + square * square * (middle + square * high)
}

/// log(1 + `x`).
#[inline(always)]
pub(super) fn log1p(x: f64) -> f64 {
    if x.abs() >= SMALL {
        return libm::log1p(x);
    }
    let square = x * x;
    let pair = |power: f64| x * (1.0 / (power + 1.0)) - 1.0 / power;
    let low = pair(2.0) + square * pair(4.0);
    let high = pair(6.0) + square * pair(8.0);
    x + square * (low + square * square * high)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn the_series_agree_with_the_functions_to_rounding() {
        let even = (-3000..=3000).map(|part| f64::from(part) / 1000.0 * SMALL);
        let tiny = (1..300).map(|digits| -libm::pow(0.1, f64::from(digits)));
        let most = 2.0 * f64::EPSILON;
        for x in even.chain(tiny) {
            assert_relative_eq!(expm1(x), libm::expm1(x), epsilon = 0.0, max_relative = most);
            assert_relative_eq!(log1p(x), libm::log1p(x), epsilon = 0.0, max_relative = most);
        }
    }
}
