//! Where preferences come from.

use std::path::PathBuf;

use advmdp_arena::read_votes;
use advmdp_formats::{
    Cells, Frame, PreferenceOptions, Preferences, Rereader, read_frame, read_preferences,
};
use mdp_core::{Error, ErrorKind};
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::calls::call;
use crate::convert::Result;

#[derive(FromPyObject)]
pub(crate) enum Source {
    /// An array of probabilities, as CSV.
    Text(PyBackedBytes),
    /// A `Frame` of the package, whose `cells` gives the column at a place.
    Frame {
        names: Vec<String>,
        height: usize,
        cells: Py<PyAny>,
    },
    File(PathBuf),
}

impl Source {
    /// Lets `work` read them as often as it needs. If it fails, so does this, with the last exception.
    pub(crate) fn reread(
        &self,
        py: Python<'_>,
        work: impl FnOnce(Rereader) -> mdp_core::Result<Preferences>,
    ) -> Result<Preferences> {
        let mut last_exception = None;
        let mut read = |options: &PreferenceOptions| {
            self.read(py, options).map_err(|raised| {
                let exception = last_exception.insert(PyErr::from(raised));
                let is_bad_input = exception.is_instance_of::<PyValueError>(py);
                let kind = if is_bad_input { ErrorKind::Invalid } else { ErrorKind::Interrupted };
                Error::new(kind, exception.value(py).to_string())
            })
        };
        let is_pipe = matches!(self, Self::File(path) if !path.is_file());
        let log = work(Rereader::new(&mut read, is_pipe));
        log.map_err(|error| last_exception.map_or_else(|| error.into(), Into::into))
    }

    /// Reads them without the GIL, once a frame has given the columns that are needed.
    pub(crate) fn read(&self, py: Python<'_>, options: &PreferenceOptions) -> Result<Preferences> {
        match self {
            Self::Text(text) => {
                let read = py.detach(|| read_preferences(&text[..], options));
                Ok(read.map_err(|error| error.at("the array"))?)
            }
            Self::Frame { names, height, cells } => {
                let frame =
                    Frame::load(names, *height, options, |place| column(cells.bind(py), place))?;
                let read = py.detach(|| read_frame(&frame, options));
                Ok(read.map_err(|error| error.at("the data frame"))?)
            }
            Self::File(path) if path.is_file() => call(py, || read_votes(path, options)),
            // A pipe is no arena, and may be waiting for a child that has yet to be forked.
            Self::File(path) => Ok(py.detach(|| read_votes(path, options))?),
        }
    }
}

fn column(cells: &Bound<'_, PyAny>, place: usize) -> Result<Cells> {
    let (values, codes, is_json): (_, PyReadonlyArray1<u32>, _) =
        cells.call1((place,))?.extract()?;
    Ok(Cells { values, codes: codes.as_array().to_vec(), is_json })
}
