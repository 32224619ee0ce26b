//! A linear or logarithmic axis with round ticks.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use crate::statistics::figures::tick;

#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    low: f64,
    high: f64,
    log: bool,
}

impl Axis {
    /// The axis that spans `values`. A linear one includes 0, and a logarithmic one only what is positive.
    pub(super) fn spanning(values: impl Iterator<Item = f64>, log: bool) -> Self {
        let origin = if log { (f64::INFINITY, 0.0) } else { (0.0, 0.0) };
        let (low, high) = values
            .filter(|&value| !log || value > 0.0)
            .fold(origin, |(low, high), value| (value.min(low), value.max(high)));
        match (log, low < high) {
            (true, _) if high == 0.0 => Self { low: 1.0, high: 10.0, log },
            // A regret that passes through 0 would otherwise squeeze everything else.
            (true, _) => Self { low: low.max(high * 1e-12) / 1.2, high: high * 1.2, log },
            (false, true) => Self { low, high: high + 0.03 * (high - low), log },
            (false, false) => Self { low, high: 1.0, log },
        }
    }

    /// Whether `value` has a place on it.
    pub(super) fn shows(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub(super) fn clamp(&self, value: f64) -> f64 {
        value.max(self.low).min(self.high)
    }

    fn position(&self, value: f64) -> f64 {
        if self.log { libm::log10(value) } else { value }
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        let [low, high, value] =
            [self.low, self.high, self.clamp(*value)].map(|value| self.position(value));
        start + ((value - low) / (high - low) * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        const MOST: f64 = 7.0;
        let (low, high) = (self.position(self.low), self.position(self.high));
        let multiples = |step: f64| {
            ((low / step).floor() as i64..=(high / step).ceil() as i64)
                .map(move |count| count as f64 * step)
        };
        let ticks: Vec<f64> = if self.log {
            let within: &[f64] = if high - low < 2.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
            multiples(((high - low) / MOST).ceil())
                .flat_map(|power| within.iter().map(move |factor| factor * libm::pow(10.0, power)))
                .collect()
        } else {
            let unit = libm::pow(10.0, libm::log10((high - low) / MOST).floor());
            multiples(
                [1.0, 2.0, 5.0]
                    .map(|factor| factor * unit)
                    .into_iter()
                    .find(|step| (high - low) / step <= MOST)
                    .unwrap_or(10.0 * unit),
            )
            .collect()
        };
        ticks.into_iter().filter(|&value| self.shows(value) && hint.max_num_points() > 0).collect()
    }

    fn range(&self) -> Range<f64> {
        self.low..self.high
    }
}

impl ValueFormatter<f64> for Axis {
    fn format(value: &f64) -> String {
        tick(*value)
    }
}
