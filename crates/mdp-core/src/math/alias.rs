//! Walker's alias method: a draw from a fixed distribution in constant time.

use crate::math::random::{split, threshold};

#[derive(Clone, Copy, Debug)]
struct Bucket {
    threshold: u64,
    /// The value below the threshold, and the value from it on.
    values: [u32; 2],
}

/// Where one distribution lies in an [`AliasTables`].
#[derive(Clone, Copy, Debug, Default)]
pub struct AliasTable {
    first: u32,
    len: u32,
}

/// Many distributions in one flat buffer.
#[derive(Clone, Debug, Default)]
pub struct AliasTables {
    buckets: Vec<Bucket>,
    scaled: Vec<f64>,
    small: Vec<u32>,
    large: Vec<u32>,
}

impl AliasTables {
    /// Forgets every distribution and keeps the memory.
    pub fn clear(&mut self) {
        self.buckets.clear();
    }

    /// Adds a distribution: at least one value, with positive probabilities that sum to 1.
    pub fn push(&mut self, values: &[u32], probabilities: &[f64]) -> AliasTable {
        let first = self.buckets.len();
        self.buckets
            .extend(values.iter().map(|&value| Bucket { threshold: 0, values: [value; 2] }));
        let buckets = &mut self.buckets[first..];
        self.scaled.clear();
        self.scaled.extend(probabilities.iter().map(|p| p * values.len() as f64));
        // Each index is written to both lists and kept in one, which needs no branch.
        let (mut smalls, mut larges) = (0, 0);
        self.small.resize(values.len(), 0);
        self.large.resize(values.len(), 0);
        for (index, &scaled) in (0..).zip(&self.scaled) {
            (self.small[smalls], self.large[larges]) = (index, index);
            let is_small = usize::from(scaled < 1.0);
            (smalls, larges) = (smalls + is_small, larges + 1 - is_small);
        }
        self.small.truncate(smalls);
        self.large.truncate(larges);
        while let (Some(small), Some(&large)) = (self.small.pop(), self.large.last()) {
            let (small, donor) = (small as usize, large as usize);
            buckets[small].threshold = threshold(self.scaled[small]);
            buckets[small].values[1] = values[donor];
            self.scaled[donor] -= 1.0 - self.scaled[small];
            if self.scaled[donor] < 1.0 {
                self.large.pop();
                self.small.push(large);
            }
        }
        if values.len() > 1 << 20 {
            // Scratch of that size is worth giving back.
            (self.scaled, self.small, self.large) = Default::default();
        }
        AliasTable { first: first as u32, len: values.len() as u32 }
    }

    /// The value of `table` that 64 uniform bits select.
    #[inline]
    pub fn draw(&self, table: AliasTable, bits: u64) -> u32 {
        let (index, fraction) = split(bits, table.len as usize);
        let bucket = &self.buckets[table.first as usize + index];
        bucket.values[usize::from(fraction >= bucket.threshold)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buckets_hold_exactly_the_distribution() {
        let probabilities = [0.5, 1e-9, 0.3, 0.2 - 1e-9];
        let mut tables = AliasTables::default();
        tables.push(&[0, 1, 2, 3], &probabilities);
        let mut mass = [0.0; 4];
        for bucket in &tables.buckets {
            let below = bucket.threshold as f64 / u64::MAX as f64;
            mass[bucket.values[0] as usize] += below / 4.0;
            mass[bucket.values[1] as usize] += (1.0 - below) / 4.0;
        }
        approx::assert_relative_eq!(mass[..], probabilities[..], max_relative = 1e-12);
    }
}
