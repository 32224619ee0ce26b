//! The part of an episode that a detour decides.

use crate::model::layout::Action;
use crate::policy::detours::Detours;
use crate::world::truth::World;

/// A uniformly drawn detour in one world, up to where it hands over to the other policy.
#[derive(Debug, Default)]
pub(crate) struct Opening {
    pub(crate) loss: f64,
    /// The chance of handing over at each state.
    pub(crate) handover: Vec<f64>,
}

impl Opening {
    pub(crate) fn new(detours: &Detours, world: &World) -> Self {
        let (mdp, layout) = (world.mdp(), world.mdp().layout());
        let mut opening = Self { loss: 0.0, handover: vec![0.0; layout.state_count()] };
        let mut mass = vec![0.0; layout.state_count()];
        for detour in detours.as_slice() {
            mass.fill(0.0);
            mass.iter_mut()
                .zip(layout.start())
                .for_each(|(mass, start)| *mass = start / detours.as_slice().len() as f64);
            for state in layout.states() {
                let here = mass[state.index()];
                let actions = match detour.action(state) {
                    Some(action) => action.index()..action.index() + 1,
                    None if state == detour.target() => 0..layout.action_count(state),
                    None => {
                        opening.handover[state.index()] += here;
                        continue;
                    }
                };
                let share = here / actions.len() as f64;
                for action in actions.map(Action::new) {
                    opening.loss += share * world.loss(state, action);
                    mdp.successors(state, action)
                        .for_each(|(next, p)| mass[next.index()] += share * p);
                }
            }
        }
        opening
    }
}
