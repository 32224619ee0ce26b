//! Ranges and sparse rows in flat storage.

use std::ops::Range;

/// Consecutive ranges, each starting where the last one ends.
#[derive(Clone, Debug)]
pub(super) struct Spans(Vec<u32>);

impl Spans {
    pub(super) fn new() -> Self {
        Self(vec![0])
    }

    pub(super) fn close(&mut self, end: usize) {
        self.0.push(end as u32);
    }

    pub(super) fn len(&self) -> usize {
        self.0.len() - 1
    }

    #[inline]
    pub(super) fn of(&self, index: usize) -> Range<usize> {
        self.over(index..index + 1)
    }

    /// The union of several consecutive ranges.
    #[inline]
    pub(super) fn over(&self, indices: Range<usize>) -> Range<usize> {
        self.0[indices.start] as usize..self.0[indices.end] as usize
    }

    #[inline]
    pub(super) fn each(&self, indices: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.0[indices.start..=indices.end]
            .windows(2)
            .map(|ends| ends[0] as usize..ends[1] as usize)
    }
}

/// A sparse matrix, row by row.
#[derive(Clone, Debug)]
pub(super) struct Sparse {
    /// Where each row lies in `columns` and `values`.
    pub(super) entries: Spans,
    pub(super) columns: Vec<u32>,
    pub(super) values: Vec<f64>,
}

impl Sparse {
    pub(super) fn new() -> Self {
        Self { entries: Spans::new(), columns: Vec::new(), values: Vec::new() }
    }

    /// Adds a row, and returns its number.
    pub(super) fn push(&mut self, columns: impl Iterator<Item = u32>, values: &[f64]) -> u32 {
        self.columns.extend(columns);
        self.values.extend(values);
        self.entries.close(self.columns.len());
        self.entries.len() as u32 - 1
    }

    /// One row's columns and values.
    #[inline]
    pub(super) fn row(&self, row: usize) -> (&[u32], &[f64]) {
        let entries = self.entries.of(row);
        (&self.columns[entries.clone()], &self.values[entries])
    }

    /// The transpose, for a matrix of `width` columns.
    pub(super) fn transpose(&self, width: usize) -> Self {
        let mut cursors = vec![0; width];
        self.columns.iter().for_each(|&column| cursors[column as usize] += 1);
        let (mut transpose, mut end) = (Self { entries: Spans::new(), ..self.clone() }, 0);
        for cursor in &mut cursors {
            end += std::mem::replace(cursor, end);
            transpose.entries.close(end);
        }
        for row in 0..self.entries.len() {
            for entry in self.entries.of(row) {
                let cursor = &mut cursors[self.columns[entry] as usize];
                transpose.columns[*cursor] = row as u32;
                transpose.values[*cursor] = self.values[entry];
                *cursor += 1;
            }
        }
        transpose
    }

    /// The length that all of `rows` have, if they have the same.
    pub(super) fn common_length(&self, rows: Range<usize>) -> Option<usize> {
        let mut lengths = self.entries.each(rows).map(|entries| entries.len());
        lengths.next().filter(|&first| lengths.all(|length| length == first))
    }

    /// Sets `rows` of `product` to the matrix times `vector`, with `values` in place of its own.
    #[inline]
    pub(super) fn multiply(
        &self,
        rows: Range<usize>,
        values: &[f64],
        vector: &[f64],
        product: &mut [f64],
    ) {
        for (sum, entries) in product[rows.clone()].iter_mut().zip(self.entries.each(rows)) {
            *sum = gather(&values[entries.clone()], &self.columns[entries], vector);
        }
    }

    /// The product for `rows` that all have `N` entries. Short rows gain much from a known length.
    #[inline]
    pub(super) fn multiply_even<const N: usize>(
        &self,
        rows: Range<usize>,
        vector: &[f64],
        product: &mut [f64],
    ) {
        let entries = self.entries.over(rows.clone());
        let values = self.values[entries.clone()].as_chunks::<N>().0;
        let columns = self.columns[entries].as_chunks::<N>().0;
        for (sum, (values, columns)) in product[rows].iter_mut().zip(values.iter().zip(columns)) {
            *sum = gather(values, columns, vector);
        }
    }
}

/// Σ `values` × `vector` at `columns`, in four fixed lanes so that the additions overlap.
#[inline(always)]
pub(super) fn gather(values: &[f64], columns: &[u32], vector: &[f64]) -> f64 {
    let (values, values_rest) = values.as_chunks::<4>();
    let (columns, columns_rest) = columns.as_chunks::<4>();
    // −0 is the number that the compiler may leave out of a sum.
    let mut lanes = [-0.0; 4];
    for (values, columns) in values.iter().zip(columns) {
        for lane in 0..4 {
            lanes[lane] += values[lane] * vector[columns[lane] as usize];
        }
    }
    let whole = (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
    let rest = values_rest.iter().zip(columns_rest);
    rest.fold(whole, |sum, (value, &column)| sum + value * vector[column as usize])
}
