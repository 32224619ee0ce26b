//! What the workspace's other crates share, and nobody else should use: it may change in any release.

use mdp_core::{Result, lend};

use crate::Preferences;
pub use crate::preferences::entries::PairResults;
pub use crate::tables::mdp::read_mdp_rows;
pub use crate::text::cells::as_text;
pub use crate::text::markup::{Column, Page};

/// `name` in the one spelling that every file gives it.
pub fn spelling(name: &str) -> Result<String> {
    let cell = crate::text::lines::trim(name);
    let name = crate::text::names::name(cell)
        .map_err(|fault| crate::text::lines::cell_error(cell, fault))?;
    Ok(name.into_owned())
}

lend!(RawPreferences for Preferences {
    fn results(&self) -> Option<Vec<PairResults<'_>>> = (self);
});
