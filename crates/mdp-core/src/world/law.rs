//! The law of one episode: a world, a draw among worlds, or a process that stands for many.

use std::sync::Arc;

use crate::error::{Result, ensure};
use crate::math::numerics::{mix, normalise};
use crate::math::random::Random;
use crate::model::layout::{Action, Layout, State};
use crate::model::mdp::Mdp;
use crate::policy::markov::Policy;
use crate::world::truth::{Draw, World};

/// An episode's law, for when its worlds are too many to list.
///
/// `value` and `uniform_values` make regret exact. Without them it is sampled.
pub trait Process: Send + Sync {
    /// Draws an episode's first state. `memory` starts as zeros, and is kept through the episode.
    fn start(&self, memory: &mut [u64; 4], random: &mut Random) -> State;

    /// Draws the step in `layer`.
    fn step(
        &self,
        memory: &mut [u64; 4],
        layer: usize,
        state: State,
        action: Action,
        random: &mut Random,
    ) -> Draw;

    /// The expected loss of an episode of a Markov policy, if that can be computed.
    fn value(&self, _policy: &Policy) -> Option<f64> {
        None
    }

    /// The expected loss of an episode of the best policy. Dynamic regret needs it, unless this is
    /// the environment's only law.
    fn least_loss(&self) -> Option<f64> {
        None
    }

    /// Writes one number for each action of `state`: the chance of meeting the states of `history`
    /// and then `state` when its actions are played, times the expected remaining loss of that
    /// action followed by uniform ones. Returns whether it did.
    fn uniform_values(
        &self,
        _history: &[(State, Action)],
        _state: State,
        _values: &mut [f64],
    ) -> bool {
        false
    }
}

/// How one episode is drawn. Clones share their storage.
#[derive(Clone)]
pub struct Law(Arc<(u64, Source)>);

pub(crate) enum Source {
    /// Worlds with positive chances that sum to 1.
    Worlds(Vec<f64>, Vec<World>),
    Process(Box<dyn Process>),
}

impl std::fmt::Debug for Law {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Law").field(&self.id()).finish()
    }
}

impl From<World> for Law {
    fn from(world: World) -> Self {
        Self(Arc::new((world.id(), Source::Worlds(vec![1.0], vec![world]))))
    }
}

impl Law {
    /// A world drawn afresh for each episode, by chances that sum to 1.
    pub fn mixture(worlds: Vec<(f64, World)>) -> Result<Self> {
        let (mut chances, worlds): (Vec<f64>, Vec<World>) =
            worlds.into_iter().filter(|part| part.0 != 0.0).unzip();
        normalise(&mut chances)?;
        worlds.iter().try_for_each(|world| worlds[0].check_alike(world))?;
        let id = chances
            .iter()
            .zip(&worlds)
            .fold(0, |id, (chance, world)| mix(mix(id, chance.to_bits()), world.id()));
        Ok(Self(Arc::new((id, Source::Worlds(chances, worlds)))))
    }

    /// The law of a process. Two laws of one environment need different `id`s if they differ.
    pub fn process(id: u64, process: impl Process + 'static) -> Self {
        Self(Arc::new((id, Source::Process(Box::new(process)))))
    }

    #[inline]
    pub(crate) fn id(&self) -> u64 {
        self.0.0
    }

    #[inline]
    pub(crate) fn source(&self) -> &Source {
        &self.0.1
    }

    /// Its worlds with their chances, unless it is a process.
    pub fn worlds(&self) -> Option<impl Iterator<Item = (f64, &World)>> {
        match self.source() {
            Source::Worlds(chances, worlds) => Some(chances.iter().copied().zip(worlds)),
            Source::Process(_) => None,
        }
    }

    /// Each pair's mean loss over its worlds, with their transitions, if they all have the same.
    pub(crate) fn mean_losses(&self) -> Option<(&Mdp, Vec<f64>)> {
        let mdp = self.worlds()?.next()?.1.mdp();
        let mut mean = vec![0.0; mdp.layout().pair_count()];
        for (chance, world) in self.worlds()? {
            mdp.same_transitions(world.mdp()).then_some(())?;
            mean.iter_mut().zip(world.losses()).for_each(|(mean, loss)| *mean += chance * loss);
        }
        Some((mdp, mean))
    }

    /// The expected loss of an episode of its best policy, where one backward pass finds that.
    pub(crate) fn least_loss(&self) -> Option<f64> {
        match self.source() {
            Source::Process(process) => process.least_loss(),
            Source::Worlds(_, worlds) if worlds.len() == 1 => Some(worlds[0].least_loss()),
            Source::Worlds(..) => {
                self.mean_losses().map(|(mdp, mean)| mdp.least_loss(&mean, |_| {}))
            }
        }
    }

    pub(crate) fn check_layout(&self, layout: &Layout) -> Result<()> {
        if let Source::Worlds(_, worlds) = self.source() {
            ensure!(
                worlds[0].mdp().layout().fits(layout),
                "the environment's world has other layers than its setting"
            );
        }
        Ok(())
    }

    /// See [`Process::uniform_values`].
    pub(crate) fn uniform_values(
        &self,
        history: &[(State, Action)],
        state: State,
        values: &mut [f64],
    ) -> bool {
        let (chances, worlds) = match self.source() {
            Source::Worlds(chances, worlds) => (chances, worlds),
            Source::Process(process) => return process.uniform_values(history, state, values),
        };
        values.fill(0.0);
        for (chance, world) in chances.iter().zip(worlds) {
            let (mdp, first) = (world.mdp(), history.first().map_or(state, |step| step.0));
            let later = history.iter().skip(1).map(|step| step.0).chain([state]);
            let path: f64 = history
                .iter()
                .zip(later)
                .map(|(&(from, action), to)| mdp.probability(from, action, to))
                .product();
            let weight = chance * mdp.layout().start()[first.index()] * path;
            for (value, uniform) in
                values.iter_mut().zip(&world.uniform_values()[mdp.layout().pairs(state)])
            {
                *value += weight * uniform;
            }
        }
        true
    }
}
