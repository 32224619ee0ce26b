//! A setting, to and from a checkpoint.

use crate::error::Result;
use crate::model::kernel::Kernel;
use crate::model::layout::{Layout, Shape};
use crate::model::mdp::Mdp;
use crate::model::names::Names;
use crate::model::units::Units;
use crate::store::{v1, v2};
use crate::world::feedback::Feedback;
use crate::world::setting::Setting;

impl Setting {
    pub(crate) fn store(&self) -> (v1::Setting, Option<v2::Units>) {
        let Shape { layers, pairs, start, ends_from, names } = self.layout().shape().clone();
        let names = names.map(|Names { labels, states, actions, arms }| v1::Names {
            labels,
            states,
            actions,
            arms,
        });
        let kernel = self.transitions().map(|mdp| {
            let Kernel { row_of, layers, rows, next, probability } = mdp.kernel().clone();
            v1::Kernel { row_of, layers, rows, next, probability }
        });
        let feedback = match self.feedback() {
            Feedback::Losses => v1::Feedback::Losses,
            Feedback::Duels => v1::Feedback::Duels,
        };
        let (ended_loss, episodes) = (self.ended_loss(), self.episodes());
        (
            v1::Setting {
                layers,
                pairs,
                start,
                ends_from,
                names,
                feedback,
                kernel,
                ended_loss,
                episodes,
            },
            self.units.map(|Units { rewards, low, high }| v2::Units { rewards, low, high }),
        )
    }

    /// The setting that was stored, after checking it.
    pub(crate) fn from_stored(stored: v1::Setting, units: Option<v2::Units>) -> Result<Self> {
        let v1::Setting { layers, pairs, start, ends_from, names, .. } = stored;
        let names = names.map(|v1::Names { labels, states, actions, arms }| Names {
            labels,
            states,
            actions,
            arms,
        });
        let layout = Layout::from_shape(Shape { layers, pairs, start, ends_from, names })?;
        let transitions =
            stored.kernel.map(|v1::Kernel { row_of, layers, rows, next, probability }| {
                Mdp::from_stored(&layout, Kernel { row_of, layers, rows, next, probability })
            });
        let feedback = match stored.feedback {
            v1::Feedback::Losses => Feedback::Losses,
            v1::Feedback::Duels => Feedback::Duels,
        };
        let mut setting = Self::unknown_transitions(&layout, feedback)?
            .with_transitions(transitions.transpose()?)
            .with_ended_loss(stored.ended_loss)?;
        if let Some(v2::Units { rewards, low, high }) = units {
            setting.units = Some(Units { rewards, low, high }.checked()?);
        }
        stored.episodes.into_iter().try_fold(setting, Self::with_episodes)
    }
}
