//! The finished runs of an experiment, or of a shard of it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use advmdp_experiment::{CurveColumn, Estimate};
use mdp_core::Score;
use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::convert::{Result, Scalar, Scalars, to_scalars};

pub(crate) type Interval = (f64, Option<f64>, Option<f64>);

pub(crate) fn interval(estimate: Estimate) -> Interval {
    (estimate.mean, estimate.low, estimate.high)
}

/// It goes to Python as a dict.
#[derive(IntoPyObject)]
struct Summary {
    name: String,
    kind: String,
    cell: usize,
    swept: Scalars,
    episodes: u64,
    parameters: Scalars,
    scheduled: Vec<String>,
    diagnostics: std::collections::BTreeMap<String, f64>,
    warnings: Vec<String>,
    fast_forward: bool,
    exact: bool,
    revisions: Vec<u32>,
    comparator: String,
    missing_regret: Option<String>,
    regret: Option<Interval>,
    dynamic_regret: Option<Interval>,
    loss: Option<Interval>,
    exponent: Option<Interval>,
    seconds: f64,
    curve_episodes: Vec<u64>,
    by_score: BTreeMap<&'static str, Vec<Vec<f64>>>,
}

/// It goes to Python as a dict.
#[derive(IntoPyObject)]
struct SweepSlope {
    name: String,
    key: String,
    others: Scalars,
    slope: Option<Interval>,
    bends: bool,
}

fn curves_by_score(summary: &advmdp_experiment::Summary) -> BTreeMap<&'static str, Vec<Vec<f64>>> {
    let scores = [Score::Regret, Score::DynamicRegret, Score::Loss].into_iter();
    scores.filter_map(|score| Some((score.word(), summary.curves(score)?.to_vec()))).collect()
}

/// An array where the column is of numbers, and otherwise a list.
fn to_python(py: Python<'_>, column: CurveColumn) -> PyResult<Py<PyAny>> {
    match column {
        CurveColumn::Names(names) => names.into_py_any(py),
        CurveColumn::Counts(counts) => Vec::from_iter(counts.into_iter().map(|count| count as i64))
            .into_pyarray(py)
            .into_py_any(py),
        CurveColumn::Scores(scores) => scores.into_pyarray(py).into_py_any(py),
        CurveColumn::Swept(values) => {
            Vec::from_iter(values.into_iter().map(|value| value.map(Scalar::from))).into_py_any(py)
        }
    }
}

#[pyclass(frozen, module = "advmdp._native", from_py_object)]
#[derive(Clone)]
pub(crate) struct Results(pub(crate) advmdp_experiment::Results);

#[pymethods]
impl Results {
    #[new]
    fn unpickle(pickled: &[u8]) -> Result<Self> {
        Ok(Self(advmdp_experiment::Results::from_bytes(pickled)?))
    }

    fn __getnewargs__(&self) -> Result<(Vec<u8>,)> {
        Ok((self.0.to_bytes()?,))
    }

    #[staticmethod]
    fn open(py: Python<'_>, folders: Vec<PathBuf>) -> Result<Self> {
        Ok(Self(py.detach(|| advmdp_experiment::Results::open(&folders))?))
    }

    #[staticmethod]
    fn merge(parts: Vec<Self>) -> Result<Self> {
        Ok(Self(advmdp_experiment::Results::merge(parts.into_iter().map(|part| part.0))?))
    }

    fn write(&self, py: Python<'_>, folder: PathBuf) -> Result<()> {
        Ok(py.detach(|| self.0.write(folder))?)
    }

    fn add_to(&self, py: Python<'_>, folder: PathBuf) -> Result<Self> {
        Ok(Self(py.detach(|| self.0.clone().add_to(&folder))?))
    }

    fn curves(&self, py: Python<'_>) -> Result<Vec<(String, Py<PyAny>)>> {
        let columns: PyResult<_> = self.0.curve_columns(|columns| {
            columns.into_iter().map(|(name, column)| Ok((name, to_python(py, column)?))).collect()
        })?;
        Ok(columns?)
    }

    fn overview(&self) -> Result<String> {
        Ok(self.0.overview()?)
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    fn seeds(&self) -> &[u64] {
        self.0.seeds()
    }

    fn reused(&self) -> usize {
        self.0.reused()
    }

    fn remarks(&self) -> Vec<String> {
        self.0.remarks()
    }

    fn regret_svg(&self) -> Result<String> {
        Ok(self.0.regret_svg()?)
    }

    fn sweep_slopes(&self) -> Result<Vec<SweepSlope>> {
        let slopes = self.0.sweep_slopes()?.into_iter().map(|fitted| SweepSlope {
            name: fitted.name,
            key: fitted.key,
            others: to_scalars(&fitted.others),
            slope: fitted.slope.map(interval),
            bends: fitted.bends,
        });
        Ok(slopes.collect())
    }

    fn summaries(&self) -> Result<Vec<Summary>> {
        let summaries = self.0.summaries()?.into_iter().map(|summary| Summary {
            by_score: curves_by_score(&summary),
            regret: summary.missing_regret.is_none().then(|| interval(summary.regret)),
            name: summary.name,
            kind: summary.kind,
            cell: summary.cell,
            swept: to_scalars(&summary.swept),
            episodes: summary.episodes,
            parameters: to_scalars(&summary.parameters),
            scheduled: summary.scheduled,
            diagnostics: summary.diagnostics,
            warnings: summary.warnings,
            fast_forward: summary.fast_forward,
            exact: summary.exact,
            revisions: summary.revisions,
            comparator: summary.comparator,
            missing_regret: summary.missing_regret,
            dynamic_regret: summary.dynamic_regret.map(interval),
            loss: summary.loss.map(interval),
            exponent: summary.exponent.map(interval),
            seconds: summary.seconds,
            curve_episodes: summary.curve_episodes,
        });
        Ok(summaries.collect())
    }
}

/// The mean of paired differences, and its p-value.
#[pyfunction]
pub(crate) fn paired(differences: Vec<f64>) -> (Interval, Option<f64>) {
    let (estimate, p_value) = advmdp_experiment::Estimate::paired(&differences);
    (interval(estimate), p_value)
}
