//! The transitions of duels, from rows or from a file.

use advmdp_formats::read_duel_mdp;
use preference::DuelTableBuilder;
use pyo3::prelude::*;

#[derive(FromPyObject)]
pub(crate) enum Transitions {
    Rows(Vec<(String, String, String, Option<String>, f64)>),
    /// A file's name and its bytes.
    File(String, Vec<u8>),
}

impl Transitions {
    pub(crate) fn into_table(self) -> mdp_core::Result<DuelTableBuilder> {
        match self {
            Self::File(name, bytes) => {
                Ok(read_duel_mdp(&bytes[..]).map_err(|error| error.at(name))?.into())
            }
            Self::Rows(rows) => {
                let mut table = DuelTableBuilder::new();
                for (state, left, right, next, probability) in &rows {
                    table.add(state, left, right, next.as_deref(), *probability)?;
                }
                Ok(table)
            }
        }
    }
}
