//! The protocol's own state.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use crate::error::{Result, ensure};
use crate::math::numerics::mix;
use crate::math::random::{Random, Stream};
use crate::world::episode::{Episode, Mark};
use crate::world::feedback::Feedback;
use crate::world::setting::Setting;

#[derive(Clone, Debug)]
pub(crate) struct Ledger {
    /// Tells a run's checkpoint from another run's.
    pub(crate) id: u32,
    /// What the episodes that begin from now on are marked with.
    pub(crate) mark: Mark,
    pub(crate) random: Random,
    pub(crate) begun: u64,
    /// The note and the mark of each open episode, by its number.
    pub(crate) open: BTreeMap<u64, (u64, u32)>,
}

impl Ledger {
    pub(crate) fn new(kind: &str, setting: &Setting, seed: u64) -> Self {
        let (layout, shape) = (setting.layout(), setting.layout().shape());
        let id = kind.bytes().map(u64::from).chain([layout.pair_count() as u64]).fold(seed, mix);
        let names = shape.names.iter().flat_map(|names| {
            names.states.iter().chain(&names.arms).chain(names.actions.iter().flatten())
        });
        let text = names.flat_map(|name| name.bytes().chain([0])).map(u64::from);
        let bits = text.chain(shape.layers.iter().map(|&first| first.into())).fold(id, mix);
        Self {
            id: id as u32,
            mark: Mark::new(bits, setting.feedback()),
            random: Random::new(seed, Stream::Learner),
            begun: 0,
            open: BTreeMap::new(),
        }
    }

    /// Takes a mark that no other load of the same checkpoint has. Episodes that began after it was
    /// saved have the numbers that are about to be given out again. No choice depends on a mark.
    pub(crate) fn remark(&mut self, feedback: Feedback) {
        self.mark =
            Mark::new(RandomState::new().hash_one((std::process::id(), self.begun)), feedback);
    }

    pub(crate) fn check_open(&self, episode: &Episode) -> Result<()> {
        let number = episode.number;
        let open = self.open.get(&number);
        let is_ours = number < self.begun && open.is_none_or(|open| open.1 == episode.mark.bits);
        ensure!(
            is_ours,
            Protocol,
            "episode {number} was begun by another agent, or began after this agent was saved, so it can't be used"
        );
        ensure!(
            open.is_some_and(|open| open.0 == episode.note),
            Protocol,
            "episode {number} is not open: it was finished or abandoned"
        );
        Ok(())
    }
}
