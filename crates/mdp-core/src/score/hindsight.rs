//! The best Markov policy for whichever worlds came about.

use crate::error::{Error, Result, ensure};
use crate::model::mdp::Mdp;
use crate::store::v1;
use crate::world::law::Law;

/// The losses of all episodes so far. A stage is added only once it is over, so the rounding
/// doesn't depend on where a run was interrupted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hindsight {
    earlier: Vec<f64>,
    /// The present law, its mean losses, and its episodes so far.
    law: Option<u64>,
    present: Vec<f64>,
    episodes: u64,
    mdp: Option<Mdp>,
}

impl Hindsight {
    /// Counts `episodes` more episodes of `law`.
    pub(crate) fn add(&mut self, law: &Law, episodes: u64) -> Result<()> {
        if self.law != Some(law.id()) || self.mdp.is_none() {
            let needs_best_loss = || {
                Error::invalid(
                    "the environment needs its own `best_loss`, unless its laws are worlds with the same transitions",
                )
            };
            let (own, mean) = law.mean_losses().ok_or_else(needs_best_loss)?;
            let mdp = self.mdp.get_or_insert_with(|| own.clone());
            mdp.same_transitions(own).then_some(()).ok_or_else(needs_best_loss)?;
            if self.law.replace(law.id()) != Some(law.id()) {
                self.earlier = self.totals();
                self.earlier.resize(mean.len(), 0.0);
                self.episodes = 0;
            }
            ensure!(
                self.earlier.len() == mean.len(),
                Checkpoint,
                "the saved losses are for other layers"
            );
            self.present = mean;
        }
        self.episodes += episodes;
        Ok(())
    }

    pub(crate) fn store(&self) -> v1::Hindsight {
        let Self { earlier, law, present, episodes, .. } = self.clone();
        v1::Hindsight { earlier, law, present, episodes }
    }

    pub(crate) fn from_stored(
        v1::Hindsight { earlier, law, present, episodes }: v1::Hindsight,
    ) -> Self {
        Self { earlier, law, present, episodes, mdp: None }
    }

    fn totals(&self) -> Vec<f64> {
        self.earlier
            .iter()
            .zip(&self.present)
            .map(|(earlier, present)| earlier + self.episodes as f64 * present)
            .collect()
    }

    pub(crate) fn best_loss(&self) -> f64 {
        self.mdp.as_ref().map_or(0.0, |mdp| mdp.least_loss(&self.totals(), |_| {}))
    }
}
