//! Seeded random streams.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};
use crate::math::numerics::mix;

/// What a stream is for. One seed gives an independent stream for each purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stream {
    /// Draws the problem, so that all learners meet the same one for a seed.
    Instance = 1,
    /// Draws transitions and outcomes.
    Environment = 2,
    /// Draws the learner's choices.
    Learner = 3,
}

/// A xoshiro256++ stream. Every draw is made from its raw bits, and is the same on every machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// The stream of `seed` for one purpose.
    pub fn new(seed: u64, stream: Stream) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(mix(stream as u64, seed)))
    }

    /// 64 uniform bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A uniform number in [0, 1).
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A uniform whole number below `bound`, or 0 if that is 0.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        split(self.bits(), bound).0
    }

    /// True with the given probability.
    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        self.uniform() < probability
    }

    /// How many tries fail before the first success, when each succeeds with the given probability.
    pub fn failures(&mut self, probability: f64) -> u64 {
        let draw = libm::log1p(-self.uniform());
        if probability > 0.0 {
            (draw / libm::log1p(-probability.min(1.0))) as u64
        } else {
            u64::MAX
        }
    }

    /// An index drawn from `probabilities`, which sum to 1. An entry of 0 is never drawn.
    #[inline]
    pub fn pick(&mut self, probabilities: &[f64]) -> usize {
        let draw = self.uniform();
        // What follows a forced choice then needn't wait for its probability to be worked out.
        if probabilities.len() == 1 {
            return 0;
        }
        // Counting has no branch to mispredict. A long list is first narrowed to a block of four, since each
        // addition to the running sum must wait for the last.
        let mut sum = 0.0;
        let mut passed = 0;
        let mut end = probabilities.len();
        if end > 8 {
            let mut running = 0.0_f64;
            // A choice between two floats would compile to a branch.
            let mut sum_bits = 0;
            for [a, b, c, d] in probabilities.as_chunks::<4>().0 {
                running += (a + b) + (c + d);
                sum_bits =
                    std::hint::select_unpredictable(running <= draw, running.to_bits(), sum_bits);
                passed += 4 * usize::from(running <= draw);
            }
            sum = f64::from_bits(sum_bits);
            end = end.min(passed + 4);
        }
        for probability in &probabilities[passed..end] {
            sum += probability;
            passed += usize::from(sum <= draw);
        }
        if passed < end {
            passed
        } else {
            // Rounding left the sum just below the draw.
            probabilities[..end].iter().rposition(|&p| p > 0.0).unwrap_or(0)
        }
    }

    /// Its state, for a checkpoint.
    pub(crate) fn words(&self) -> [u64; 4] {
        let bytes = self.0.state();
        std::array::from_fn(|word| u64::from_le_bytes(bytes.as_chunks().0[word]))
    }

    /// The stream with that state. The all-zero one, which no seed gives, only ever yields zeros.
    pub(crate) fn from_words(words: [u64; 4]) -> Result<Self> {
        ensure!(
            words != [0; 4],
            Checkpoint,
            "the saved random stream is all zeros, which no seed gives"
        );
        let bytes = words.map(u64::to_le_bytes);
        Ok(Self(Xoshiro256PlusPlus::from_seed(std::array::from_fn(|at| bytes[at / 8][at % 8]))))
    }
}

/// Fills `values` with standard normal draws, by Marsaglia's polar method.
pub fn normals(random: &mut Random, values: &mut [f64]) {
    for pair in values.chunks_mut(2) {
        let (point, square) = loop {
            let point = [(); 2].map(|()| 2.0 * random.uniform() - 1.0);
            let square = point[0] * point[0] + point[1] * point[1];
            if square > 0.0 && square < 1.0 {
                break (point, square);
            }
        };
        let scale = (-2.0 * libm::log(square) / square).sqrt();
        pair.iter_mut().zip(point).for_each(|(value, side)| *value = scale * side);
    }
}

/// A draw from the gamma law of scale 1 and a `shape` of at least 1, by Marsaglia and Tsang's method.
pub fn gamma(random: &mut Random, shape: f64) -> f64 {
    let (centre, mut normal) = (shape - 1.0 / 3.0, [0.0]);
    let spread = 1.0 / (9.0 * centre).sqrt();
    loop {
        normals(random, &mut normal);
        let (root, square) = (1.0 + spread * normal[0], normal[0] * normal[0]);
        let (cube, draw) = (root * root * root, random.uniform());
        let is_surely_taken = draw < 1.0 - 0.0331 * square * square;
        let is_taken = || libm::log(draw) < 0.5 * square + centre * (1.0 - cube + libm::log(cube));
        if root > 0.0 && (is_surely_taken || is_taken()) {
            return centre * cube;
        }
    }
}

/// How many of so many `trials` succeed, when each does with the given `probability`.
///
/// Think of a uniform number for each trial. The one of a given rank has a beta law, and settles all the trials
/// on one side of it. With the rank near the mean, a few such draws leave only a few successes to count.
pub fn binomial(random: &mut Random, trials: u64, probability: f64) -> u64 {
    if probability > 0.5 {
        return trials - binomial(random, trials, 1.0 - probability);
    }
    let rank = (trials as f64 * probability) as u64;
    if rank < 4 {
        let mut left = trials;
        let mut successes = 0;
        while let Some(rest) = left.checked_sub(random.failures(probability).saturating_add(1)) {
            left = rest;
            successes += 1;
        }
        return successes;
    }
    let below = gamma(random, rank as f64);
    let point = below / (below + gamma(random, (trials + 1 - rank) as f64));
    if point <= probability {
        rank + binomial(random, trials - rank, (probability - point) / (1.0 - point))
    } else {
        binomial(random, rank - 1, probability / point)
    }
}

/// Splits uniform bits into a uniform index below `bound` and the uniform fraction left over.
#[inline]
pub fn split(bits: u64, bound: usize) -> (usize, u64) {
    let product = u128::from(bits) * bound as u128;
    ((product >> 64) as usize, product as u64)
}

/// The number that uniform bits fall below with the given probability.
#[inline]
pub fn threshold(probability: f64) -> u64 {
    (probability * 18_446_744_073_709_551_616.0) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pick_is_the_first_index_whose_running_sum_passes_the_draw() {
        let random = &mut Random::new(0, Stream::Learner);
        for length in (1..40).cycle().take(20_000) {
            let mut weights = Vec::from_iter((0..length).map(|_| random.below(3) as f64));
            weights[random.below(length)] += 1.0;
            let total: f64 = weights.iter().sum();
            let mut left = total * random.clone().uniform();
            let plain = weights.iter().position(|weight| {
                left -= weight;
                left < 0.0
            });
            let chances = Vec::from_iter(weights.iter().map(|weight| weight / total));
            assert_eq!(Some(random.pick(&chances)), plain);
        }
    }

    #[test]
    fn binomial_draws_have_their_law() {
        const DRAWS: usize = 100_000;
        let random = &mut Random::new(0, Stream::Learner);
        // Pearson's χ² of draws with the chance 0.6, against the law with `chance`.
        let mut misfit = |chance: f64| {
            let mut counts = [0.0; 41];
            (0..DRAWS).for_each(|_| counts[binomial(random, 40, 0.6) as usize] += 1.0);
            let mut expected = DRAWS as f64 * libm::pow(1.0 - chance, 40.0);
            let mut sum = 0.0;
            for (successes, count) in (0..).map(f64::from).zip(counts) {
                sum += (count - expected) * (count - expected) / expected.max(5.0);
                expected *= (40.0 - successes) / (successes + 1.0) * chance / (1.0 - chance);
            }
            sum
        };
        assert!(misfit(0.6) < 55.0 && misfit(0.605) > 200.0);

        let errors =
            (0..DRAWS).map(|_| binomial(random, 1 << 40, 0.25) as f64 - (1_u64 << 38) as f64);
        let variance = errors.map(|error| error * error).sum::<f64>() / DRAWS as f64;
        assert!((variance / (0.75 * (1_u64 << 38) as f64) - 1.0).abs() < 0.02);
        assert_eq!([0.0, 1.0].map(|chance| binomial(random, 9, chance)), [0, 9]);
    }

    #[test]
    fn gamma_draws_have_their_laws_moments() {
        let random = &mut Random::new(0, Stream::Learner);
        for shape in [1.0, 2.5, 400.0] {
            let draws = Vec::from_iter((0..200_000).map(|_| gamma(random, shape)));
            let mean = draws.iter().sum::<f64>() / 2e5;
            let variance =
                draws.iter().map(|draw| (draw - mean) * (draw - mean)).sum::<f64>() / 2e5;
            assert!((mean / shape - 1.0).abs() < 0.01 && (variance / shape - 1.0).abs() < 0.03);
        }
    }
}
