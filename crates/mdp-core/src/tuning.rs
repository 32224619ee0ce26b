//! What every learner's two tunings share.

use crate::{Key, Options, Result, Setting, ensure};

/// The largest rate or scale that can be set by hand. It keeps every product finite.
pub const LARGEST_RATE: f64 = 1e6;

/// Which formulas give a learner's parameters, and the T that goes into them.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Whether they are the theorem's.
    pub theory: bool,
    episodes: Option<u64>,
}

impl Tuning {
    /// The `tuning` key.
    pub fn key() -> Key {
        Key::choice(
            "tuning",
            &["practical", "theory"],
            "Where the parameters that aren't set come from: `practical` (the default), or the theorem's formulas.",
        )
    }

    /// Whether `options` ask for the theorem's formulas.
    pub fn is_theory(options: &Options) -> bool {
        options.text("tuning") == Some("theory")
    }

    /// The tuning that `options` ask for.
    pub fn new(setting: &Setting, options: &Options) -> Result<Self> {
        let (theory, episodes) = (Self::is_theory(options), setting.episodes());
        ensure!(
            !theory || episodes.is_some(),
            "`theory` tuning needs the number of episodes; give it, or use `practical`"
        );
        Ok(Self { theory, episodes })
    }

    /// T for the episode numbered `number` from 0. Where it isn't known, this is the episodes so
    /// far, that one included, refreshed at each doubling.
    #[inline]
    pub fn episodes(&self, number: u64) -> f64 {
        self.episodes.unwrap_or_else(|| 1 << number.saturating_add(1).ilog2()) as f64
    }

    /// The start of a learner's reported parameters.
    pub fn parameters(theory: bool) -> Options {
        Options::new().with("tuning", if theory { "theory" } else { "practical" })
    }
}
