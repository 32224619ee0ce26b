//! Where preferences come from.

use std::path::PathBuf;

use advmdp_formats::{PreferenceOptions, Preferences, read_preferences};
use mdp_core::Result;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

#[derive(FromPyObject)]
pub(crate) enum Source {
    /// A data frame, as CSV.
    Frame(PyBackedBytes),
    File(PathBuf),
}

impl Source {
    pub(crate) fn read(&self, options: &PreferenceOptions) -> Result<Preferences> {
        match self {
            Self::Frame(text) => {
                read_preferences(&text[..], options).map_err(|error| error.at("the data frame"))
            }
            Self::File(path) => advmdp_arena::read_votes(path, options),
        }
    }
}
