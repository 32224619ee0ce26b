//! Small numerical pieces that every crate shares.

use crate::error::{Result, ensure};

/// How far from 1 a distribution may sum and still be normalised. It admits thirds written 0.333.
const SUM_TOLERANCE: f64 = 1e-3 + 1e-12;

/// The largest of `values`, or −∞ for none.
#[inline]
pub fn largest(values: &[f64]) -> f64 {
    let keep = |most: f64, value: f64| if value > most { value } else { most };
    let (chunks, rest) = values.as_chunks::<4>();
    let lanes = chunks.iter().fold([f64::NEG_INFINITY; 4], |most, chunk| {
        std::array::from_fn(|lane| keep(most[lane], chunk[lane]))
    });
    lanes.iter().chain(rest).copied().fold(f64::NEG_INFINITY, keep)
}

/// The index of the first largest of `values`.
#[inline]
pub fn arg_max(values: &[f64]) -> usize {
    let most = largest(values);
    values.iter().position(|&value| value == most).unwrap_or(0)
}

/// The index of the first least of `values`.
#[inline]
pub fn arg_min(values: &[f64]) -> usize {
    first_least(values.iter().copied()).0
}

/// The same index, with its value. It makes one pass, with no branch to mispredict.
#[inline]
pub(crate) fn first_least(values: impl Iterator<Item = f64>) -> (usize, f64) {
    values.enumerate().fold((0, f64::INFINITY), |(best, least), (index, value)| {
        let is_less = value < least;
        (std::hint::select_unpredictable(is_less, index, best), if is_less { value } else { least })
    })
}

/// The inner product, in four fixed lanes: it vectorises, and has the same bits everywhere.
#[inline]
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<4>(), right.as_chunks::<4>());
    let mut lanes = [0.0; 4];
    for (a, b) in left.iter().zip(right) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    let whole = (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
    left_rest.iter().zip(right_rest).fold(whole, |sum, (a, b)| sum + a * b)
}

/// The mean of at least one value.
#[inline]
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// exp(x) for x ≤ 0, to within two units in the last place. Unlike `libm`'s it has no branch, so a loop over it
/// vectorises. It is 2^k·exp(r), where k is the whole number nearest x / log 2, and exp(r) is a Taylor series.
#[inline(always)]
fn exp_of_negative(x: f64) -> f64 {
    // log 2 in two parts. The first has so few bits that its product with k is exact.
    const LOG_2_HIGH: f64 = 2_977_044_471.0 / (1_u64 << 32) as f64;
    const LOG_2_LOW: f64 = 1.9082149292705877e-10;
    // Adding this rounds to a whole number, and leaves k + 1023 + 64 in the lowest bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64 + 1087.0;
    const INVERSE_FACTORIALS: [f64; 12] = {
        let mut terms = [0.5; 12];
        let mut index = 1;
        while index < 12 {
            terms[index] = terms[index - 1] / (index + 2) as f64;
            index += 1;
        }
        terms
    };
    let x = if x < -746.0 { -746.0 } else { x };
    let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
    let k = rounded - ROUNDER;
    let r = (x - k * LOG_2_HIGH) - k * LOG_2_LOW;
    let square = r * r;
    let pairs = INVERSE_FACTORIALS.as_chunks::<2>().0.iter().map(|[even, odd]| even + odd * r);
    let tail = pairs.rev().reduce(|sum, pair| sum * square + pair).unwrap_or(0.0);
    // Scaling by 2^(k + 64) first lets the result be subnormal.
    let scale = f64::from_bits(rounded.to_bits() << 52);
    (1.0 + (r + square * tail)) * scale / (1_u128 << 64) as f64
}

/// log Σ exp, without overflow. It is −∞ for no values.
#[inline]
pub fn log_sum_exp(values: &[f64]) -> f64 {
    let most = largest(values);
    if most == f64::NEG_INFINITY {
        return most;
    }
    most + libm::log(values.iter().map(|value| libm::exp(value - most)).sum())
}

/// Turns log-weights into probabilities in place, and returns their log Σ exp.
#[inline]
pub fn softmax(values: &mut [f64]) -> f64 {
    let most = largest(values);
    values.iter_mut().for_each(|value| *value = exp_of_negative(*value - most));
    let sum: f64 = values.iter().sum();
    let scale = 1.0 / sum;
    values.iter_mut().for_each(|value| *value *= scale);
    most + libm::log(sum)
}

/// 1 / (1 + exp(−`logit`)): the chance of winning with that lead in log-odds.
#[inline]
pub fn logistic(logit: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-logit))
}

/// Refuses a `what` outside [0, 1], or not a number.
#[inline]
pub fn check_unit(what: &str, value: f64) -> Result<()> {
    ensure!((0.0..=1.0).contains(&value), "{what} {value} is not between 0 and 1");
    Ok(())
}

/// Checks that `probabilities` sum to 1 within 10⁻³, and returns the sum.
pub fn check_distribution(probabilities: &[f64]) -> Result<f64> {
    for &probability in probabilities {
        ensure!(
            (0.0..=1.0 + SUM_TOLERANCE).contains(&probability),
            "probability {probability} is not between 0 and 1"
        );
    }
    let sum = probabilities.iter().fold(0.0, |sum, probability| sum + probability);
    ensure!(
        (sum - 1.0).abs() <= SUM_TOLERANCE,
        "the probabilities sum to {}, not 1",
        (sum * 1e9).round() / 1e9
    );
    Ok(sum)
}

/// Checks a distribution and rescales it to sum to 1. One that is off by rounding alone keeps its
/// bits, so that normalising twice is the same as once.
pub fn normalise(probabilities: &mut [f64]) -> Result<()> {
    let sum = check_distribution(probabilities)?;
    if (sum - 1.0).abs() > 2.0 * f64::EPSILON * probabilities.len() as f64 {
        probabilities.iter_mut().for_each(|probability| *probability /= sum);
    }
    probabilities.iter_mut().for_each(|probability| *probability = probability.min(1.0));
    Ok(())
}

/// Folds `value` into `hash` with the SplitMix64 finaliser.
#[inline]
pub fn mix(hash: u64, value: u64) -> u64 {
    let mut z = hash.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ value;
    z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

/// Kahan's compensated sum. A plain one is off by whole units after 10⁸ episodes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sum {
    total: f64,
    excess: f64,
}

impl Sum {
    #[inline]
    pub(crate) fn add(&mut self, value: f64) {
        let corrected = value - self.excess;
        let total = self.total + corrected;
        self.excess = (total - self.total) - corrected;
        self.total = total;
    }

    pub(crate) fn parts(self) -> [f64; 2] {
        [self.total, self.excess]
    }

    pub(crate) fn from_parts([total, excess]: [f64; 2]) -> Self {
        Self { total, excess }
    }

    pub(crate) fn total(self) -> f64 {
        self.total
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::{Random, Stream};

    #[test]
    fn the_branchless_exp_agrees_with_libm() {
        let mut random = Random::new(0, Stream::Instance);
        for range in [1e-9, 1.0, 40.0, 760.0] {
            for x in (0..50_000).map(|_| -range * random.uniform()) {
                let places = exp_of_negative(x).to_bits().abs_diff(libm::exp(x).to_bits());
                assert!(places <= 2, "exp({x}) is off by {places} units in the last place");
            }
        }
        assert_eq!([0.0, -1e300, f64::NEG_INFINITY].map(exp_of_negative), [1.0, 0.0, 0.0]);
        assert!(exp_of_negative(f64::NAN).is_nan());
    }
}
