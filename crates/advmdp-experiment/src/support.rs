//! What the workspace's own pages are made with, and nobody else should use: it may change in any
//! release.

use crate::Estimate;
pub use crate::catalogue::world_keys::world_keys;
use crate::execute::run_options::Around;
pub use crate::report::chart::{Line, Panel, Pen, Row, svg};
pub use crate::report::plots::guides;
use crate::statistics::estimate::Student;
pub use crate::statistics::figures::figure;

/// The log-log slope of each seed's points.
pub fn exponent(seeds: impl IntoIterator<Item = Vec<(f64, f64)>>) -> Option<Estimate> {
    Estimate::exponent(seeds)
}

/// `options`, with each run made inside `around`, so that a language's state can last for the run.
pub fn around(options: crate::RunOptions, around: std::sync::Arc<Around>) -> crate::RunOptions {
    crate::RunOptions { around: Some(around), ..options }
}

/// The mean of paired differences, and its two-sided p-value.
pub fn paired(differences: &[f64]) -> (Estimate, Option<f64>) {
    let student = Student::new(differences.len());
    (student.estimate(differences), student.p_value(differences))
}

pub use crate::store::folder::is_taken;
