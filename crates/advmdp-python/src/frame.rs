//! A quick reading of an adversary's answer, for when only the values of its world are new.
//!
//! The checks of `advmdp._world.flatten` take far longer than a small world's episode. But a world that has
//! the frame of a checked one can be wrong only in its values, and the core's constructors check those.

use numpy::{PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyInt, PyString, PyType};

/// A larger array is left to the full check, which refuses one that is too large, and is quick beside its size.
const MOST_NUMBERS: usize = 1 << 20;

/// What `next_world` returned, unchecked.
pub(crate) struct Answer {
    pub(crate) frame: Frame,
    /// The losses or the preferences.
    pub(crate) values: Vec<f64>,
    pub(crate) episodes: u64,
}

/// A copy of all that an `advmdp.World` holds besides its values. An adversary may edit its own in place.
#[derive(PartialEq)]
pub(crate) struct Frame {
    duels: bool,
    shape: Vec<usize>,
    transitions: Field,
    start: Field,
    horizon: Field,
    noise: Field,
    objective: Field,
}

#[derive(PartialEq)]
enum Field {
    Missing,
    Whole(i64),
    Text(PyBackedStr),
    Array(Numbers),
}

#[derive(PartialEq)]
struct Numbers {
    shape: Vec<usize>,
    values: Vec<f64>,
}

impl Answer {
    /// `None` if it is malformed or unusual, which leaves it to the full check.
    pub(crate) fn read(answer: &Bound<'_, PyAny>) -> Option<Self> {
        static WORLD: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let py = answer.py();
        let (world, episodes): (Bound<PyAny>, Bound<PyInt>) = answer.extract().ok()?;
        let episodes = episodes.extract::<i64>().ok().filter(|&episodes| episodes > 0)? as u64;
        let class = WORLD.import(py, "advmdp._world", "World").ok()?;
        world.is_instance(class).ok()?.then_some(())?;
        let field = |name| Field::read(&world.getattr(name).ok()?);
        let (duels, Numbers { shape, values }) =
            match (field(intern!(py, "loss"))?, field(intern!(py, "preferences"))?) {
                (Field::Array(loss), Field::Missing) => (false, loss),
                (Field::Missing, Field::Array(preferences)) => (true, preferences),
                _ => return None,
            };
        let frame = Frame {
            duels,
            shape,
            transitions: field(intern!(py, "transitions"))?,
            start: field(intern!(py, "start"))?,
            horizon: field(intern!(py, "horizon"))?,
            noise: field(intern!(py, "noise"))?,
            objective: field(intern!(py, "objective"))?,
        };
        Some(Self { frame, values, episodes })
    }
}

impl Field {
    fn read(value: &Bound<'_, PyAny>) -> Option<Self> {
        static FLOATS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        if value.is_none() {
            Some(Self::Missing)
        } else if value.is_instance_of::<PyInt>() {
            value.extract().ok().map(Self::Whole)
        } else if value.is_instance_of::<PyString>() {
            value.extract().ok().map(Self::Text)
        } else {
            let converted = || {
                let floats = FLOATS.import(value.py(), "advmdp._arrays", "floats").ok()?;
                Numbers::read(&floats.call1(("", value)).ok()?)
            };
            Numbers::read(value).or_else(converted).map(Self::Array)
        }
    }
}

impl Numbers {
    /// `None` unless it is a plain array of floats. A subclass may have masked entries.
    fn read(value: &Bound<'_, PyAny>) -> Option<Self> {
        value.is_exact_instance_of::<PyUntypedArray>().then_some(())?;
        let array = value.cast::<PyArrayDyn<f64>>().ok()?;
        let is_readable = array.is_aligned() && array.ndim() <= 4 && array.len() <= MOST_NUMBERS;
        let array = is_readable.then(|| array.try_readonly().ok())??;
        let mut values = Vec::with_capacity(array.len());
        array.as_array().iter().for_each(|&value| values.push(value));
        Some(Self { shape: array.shape().to_vec(), values })
    }
}
