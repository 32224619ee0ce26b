//! Drawing the steps of an episode from its law.

use crate::math::random::Random;
use crate::model::layout::{Action, State};
use crate::world::law::Process;
use crate::world::sampler::Sampler;
use crate::world::truth::{Draw, World};

/// The world of the episode in play, or its process.
pub(crate) trait Stepper {
    fn start(&mut self, random: &mut Random) -> State;

    /// The draw's `loss` is only filled in if it is `wanted`, since reading it may miss the cache.
    fn step(&mut self, at: Place, wanted: bool, random: &mut Random) -> Draw;
}

/// A chosen pair, in each of the forms that a stepper may need.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) layer: usize,
    pub(crate) state: State,
    pub(crate) action: Action,
    pub(crate) pair: usize,
}

pub(crate) struct WorldStepper<'a> {
    /// The running sums of the worlds' chances.
    sums: &'a [f64],
    worlds: &'a [World],
    sampler: &'a Sampler,
    losses: &'a [f64],
    last: usize,
    pub(crate) drawn: usize,
}

impl<'a> WorldStepper<'a> {
    #[inline]
    pub(crate) fn new(sums: &'a [f64], worlds: &'a [World], drawn: usize) -> Self {
        let world = &worlds[drawn];
        Self {
            sums,
            worlds,
            sampler: world.sampler(),
            losses: world.losses(),
            last: world.mdp().layout().horizon() - 1,
            drawn,
        }
    }
}

impl Stepper for WorldStepper<'_> {
    #[inline(always)]
    fn start(&mut self, random: &mut Random) -> State {
        if self.worlds.len() > 1 {
            let (draw, sums) = (random.uniform(), &self.sums[..self.worlds.len() - 1]);
            let drawn = match sums.len() {
                ..16 => sums.iter().map(|&sum| usize::from(sum <= draw)).sum(),
                _ => sums.partition_point(|&sum| sum <= draw),
            };
            let world = &self.worlds[drawn];
            self.sampler = world.sampler();
            self.losses = world.losses();
            self.drawn = drawn;
        }
        self.sampler.start(random)
    }

    #[inline(always)]
    fn step(&mut self, at: Place, wanted: bool, random: &mut Random) -> Draw {
        let next = if at.layer < self.last { self.sampler.next(at.pair, random) } else { at.state };
        Draw::new(
            self.sampler.outcome(at.pair, random),
            if wanted { self.losses[at.pair] } else { 0.0 },
            next,
        )
    }
}

pub(crate) struct ProcessStepper<'a> {
    pub(crate) process: &'a dyn Process,
    pub(crate) memory: [u64; 4],
}

impl Stepper for ProcessStepper<'_> {
    #[inline]
    fn start(&mut self, random: &mut Random) -> State {
        self.memory = [0; 4];
        self.process.start(&mut self.memory, random)
    }

    #[inline]
    fn step(&mut self, at: Place, _: bool, random: &mut Random) -> Draw {
        self.process.step(&mut self.memory, at.layer, at.state, at.action, random)
    }
}
