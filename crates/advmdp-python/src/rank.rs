//! `advmdp.rank`.

use std::path::PathBuf;

use advmdp_formats::PreferenceOptions;
use advmdp_ranking::{Ranking, Scale};
use mdp_core::DeclaredOptions;
use pyo3::prelude::*;

use crate::convert::{Result, Scalars, to_options};
use crate::source::Source;

/// The JSON, the text to print and the notes.
type Ranked = (String, String, Vec<String>);

#[pyfunction]
pub(crate) fn rank(
    py: Python<'_>,
    log: Source,
    options: Scalars,
    state: Option<&str>,
    out: Option<PathBuf>,
    title: &str,
    elo: bool,
) -> Result<Ranked> {
    let options = PreferenceOptions::from_options(&to_options(options))?;
    let scale = if elo { Scale::Elo } else { Scale::LogOdds };
    let log = log.reread(py, |log| log.for_ranking(&options))?;
    py.detach(|| {
        let ranking = Ranking::new(&log, &options, state)?;
        if let Some(out) = out {
            ranking.write_page(out, title, scale)?;
        }
        let board = ranking.overall();
        let notes = ranking.notes().iter().cloned().chain(ranking.warning());
        Ok((ranking.to_json(), board.text(scale)?, notes.collect()))
    })
}
