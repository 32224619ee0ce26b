//! What the workspace's other crates share, and nobody else should use: it may change in any release.

use mdp_core::{Result, lend};

pub use crate::choice::costs::{add_losses, optimistic_value};
pub use crate::choice::mix::{Outlook, watch_rate, write_policy};
pub use crate::estimate::alarms::AlarmRule;
pub use crate::estimate::best::chances_best;
pub use crate::estimate::model::PreferenceModelV1;
pub use crate::model::table::GivenRow;
pub use crate::rating::checks::normal_below;
use crate::{Arm, DuelTableBuilder, Pair, Posterior, PreferenceModel};

lend!(RawDuelTableBuilder for DuelTableBuilder {
    fn given(&self) -> &[GivenRow] = (self);
});

lend!(RawPreferenceModel for PreferenceModel {
    fn add_duels(&mut self, pair: [usize; 2], duels: f64, wins: f64) -> () = (self, pair, duels, wins);
    fn add_earlier_duel(&mut self, pair: [usize; 2], outcome: f64, changed: &[usize]) -> () = (self, pair, outcome, changed);
    fn observe_with(&mut self, pair: Pair, outcome: f64, rule: AlarmRule) -> Result<Option<Arm>> = (self, pair, outcome, rule);
    fn fit_among(&self, among: &[usize]) -> Posterior = (self, among);
    fn store(&self) -> PreferenceModelV1 = (self);
    fn from_stored(arms: usize, stored: PreferenceModelV1) -> Result<Self> = (arms, stored);
});
