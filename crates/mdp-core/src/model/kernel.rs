//! Sparse transition rows, each stored once.

use std::collections::HashMap;
use std::ops::Range;

use crate::error::{Result, ensure};
use crate::limits;
use crate::math::numerics::{check_distribution, mix, normalise};
use crate::model::layout::{Layout, span};

/// The distinct transition rows, layer by layer. The last layer has one row, which is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    /// The row of each pair.
    pub row_of: Vec<u32>,
    /// The first row of each layer, then the number of rows.
    pub layers: Vec<u32>,
    /// The first entry of each row, then the number of entries.
    pub rows: Vec<u32>,
    /// Each entry's state. These rise within a row.
    pub next: Vec<u32>,
    /// Each entry's probability, which is positive.
    pub probability: Vec<f64>,
}

impl Kernel {
    pub(crate) fn new(pairs: usize) -> Self {
        Self {
            row_of: Vec::with_capacity(pairs),
            layers: vec![0],
            rows: vec![0],
            next: vec![],
            probability: vec![],
        }
    }

    /// The number of rows.
    #[inline]
    pub fn row_count(&self) -> usize {
        self.rows.len() - 1
    }

    /// The rows of one layer.
    #[inline]
    pub fn layer(&self, layer: usize) -> Range<usize> {
        span(&self.layers, layer)
    }

    /// One row's states and probabilities.
    #[inline]
    pub fn row(&self, row: usize) -> (&[u32], &[f64]) {
        let entries = span(&self.rows, row);
        (&self.next[entries.clone()], &self.probability[entries])
    }

    /// The same for a range of rows, with fewer bounds to check.
    #[inline]
    pub(crate) fn rows_in(&self, rows: Range<usize>) -> impl Iterator<Item = (&[u32], &[f64])> {
        let (next, probability) = (&self.next[..], &self.probability[..self.next.len()]);
        self.rows[rows.start..=rows.end].windows(2).map(move |ends| {
            let entries = ends[0] as usize..ends[1] as usize;
            (&next[entries.clone()], &probability[entries])
        })
    }

    pub(crate) fn push_row(&mut self, entries: impl Iterator<Item = (u32, f64)>) -> u32 {
        for (next, probability) in entries {
            self.next.push(next);
            self.probability.push(probability);
        }
        self.rows.push(self.next.len() as u32);
        self.row_count() as u32 - 1
    }

    pub(crate) fn close_layer(&mut self) {
        self.layers.push(self.row_count() as u32);
    }

    /// Adds a layer like the last one, which has `pairs` pairs, but whose next states are `width` further on.
    pub(crate) fn repeat_layer(&mut self, pairs: usize, width: u32) {
        fn repeat(values: &mut Vec<u32>, count: usize, shift: u32) {
            let end = values.len();
            values.extend_from_within(end - count..);
            values[end..].iter_mut().for_each(|value| *value += shift);
        }
        let rows = self.layer(self.layers.len() - 2);
        let entries = self.next.len() - self.rows[rows.start] as usize;
        repeat(&mut self.row_of, pairs, rows.len() as u32);
        repeat(&mut self.rows, rows.len(), entries as u32);
        repeat(&mut self.next, entries, width);
        self.probability.extend_from_within(self.probability.len() - entries..);
        self.close_layer();
    }

    /// Adds the last layer, whose pairs lead nowhere.
    pub(crate) fn close(&mut self, pairs: usize) {
        let row = self.push_row(std::iter::empty());
        self.row_of.resize(pairs, row);
        self.close_layer();
    }

    /// Adds a row in any order, with repeats and zeros, unless `seen` shows that it is there.
    pub(crate) fn intern(
        &mut self,
        mut entries: Vec<(u32, f64)>,
        seen: &mut HashMap<u64, u32>,
    ) -> Result<u32> {
        entries.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        check_distribution(&entries.iter().map(|entry| entry.1).collect::<Vec<_>>())?;
        let (next, mut probability): (Vec<u32>, Vec<f64>) = entries
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, same.iter().map(|entry| entry.1).sum::<f64>()))
            .filter(|entry| entry.1 > 0.0)
            .unzip();
        normalise(&mut probability)?;
        let hash = next
            .iter()
            .zip(&probability)
            .fold(0, |hash, (&s, p)| mix(mix(hash, s.into()), p.to_bits()));
        if let Some(&row) =
            seen.get(&hash).filter(|&&row| self.row(row as usize) == (&next[..], &probability[..]))
        {
            return Ok(row);
        }
        limits::check("transitions", (self.next.len() + next.len()) as f64, limits::TRANSITIONS)?;
        let row = self.push_row(next.into_iter().zip(probability));
        seen.insert(hash, row);
        Ok(row)
    }

    /// Checks a kernel that was stored.
    pub(crate) fn check(&self, layout: &Layout) -> Result<()> {
        let covers = |offsets: &[u32], end: usize| {
            offsets.first() == Some(&0)
                && offsets.is_sorted()
                && offsets.last() == Some(&(end as u32))
        };
        let sized = self.row_of.len() == layout.pair_count()
            && self.layers.len() == layout.horizon() + 1
            && self.next.len() == self.probability.len()
            && covers(&self.rows, self.next.len())
            && covers(&self.layers, self.row_count());
        ensure!(sized, "the transitions don't fit the layout");
        for layer in 0..layout.horizon() {
            let (rows, targets) = (self.layer(layer), layout.layer_range(layer + 1));
            let mut pairs = layout.layer(layer).flat_map(|state| layout.pairs(state));
            ensure!(
                pairs.all(|pair| rows.contains(&(self.row_of[pair] as usize))),
                "a pair has another layer's row"
            );
            for (next, probability) in rows.map(|row| self.row(row)) {
                let inside = next.is_sorted_by(|a, b| a < b)
                    && next.iter().all(|&state| targets.contains(&(state as usize)));
                ensure!(
                    inside && probability.iter().all(|&p| p > 0.0),
                    "a transition misses the next layer"
                );
                if !targets.is_empty() {
                    check_distribution(probability)?;
                }
            }
        }
        Ok(())
    }
}
