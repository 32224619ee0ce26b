//! The policies that go out of their way to visit one state.

use crate::passes::Passes;
use crate::policy::Stamp;
use crate::{Action, Layout, Mdp, Result, State, World, limits};

/// One detour for each reachable state of an MDP, its target.
///
/// A detour follows the most-reaching policy until the target's layer and plays uniformly at the
/// target. Everywhere else it leaves the choice to another policy: see
/// [`Behaviour::Detours`](crate::Behaviour::Detours).
#[derive(Clone, Debug)]
pub struct Detours {
    detours: Vec<Detour>,
    layout: Layout,
    stamp: Stamp,
}

/// The way to one target.
#[derive(Clone, Debug)]
pub struct Detour {
    target: State,
    reach: f64,
    route: Vec<Action>,
}

impl Detour {
    /// The state that it heads for.
    pub fn target(&self) -> State {
        self.target
    }

    /// Its chance of getting there, r(s).
    pub fn reach(&self) -> f64 {
        self.reach
    }

    /// What it plays in `state`, if that is in a layer before the target's.
    pub fn action(&self, state: State) -> Option<Action> {
        self.route.get(state.index()).copied()
    }
}

/// A uniformly drawn detour in one world, up to where it hands over to the other policy.
#[derive(Debug, Default)]
pub(crate) struct Opening {
    pub(crate) loss: f64,
    /// The chance of handing over at each state.
    pub(crate) handover: Vec<f64>,
}

impl Detours {
    /// The detours to every reachable state that has a choice of actions.
    pub fn new(mdp: &Mdp) -> Result<Self> {
        let layout = mdp.layout();
        limits::check(
            "states to plan a detour to",
            layout.state_count() as f64,
            limits::DETOUR_STATES,
        )?;
        let mut passes = Passes::default();
        let detours =
            layout.states().filter(|&state| layout.action_count(state) > 1).map(|target| {
                let (reach, route) = mdp.route_to(target, &mut passes);
                Detour { target, reach, route }
            });
        Ok(Self {
            detours: detours.filter(|detour| detour.reach > 0.0).collect(),
            layout: layout.clone(),
            stamp: Stamp::fresh(),
        })
    }

    /// The detours, in the order of their targets.
    pub fn as_slice(&self) -> &[Detour] {
        &self.detours
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(crate) fn stamp(&self) -> Stamp {
        self.stamp
    }

    pub(crate) fn opening(&self, world: &World) -> Opening {
        let (mdp, layout) = (world.mdp(), world.mdp().layout());
        let mut opening = Opening { loss: 0.0, handover: vec![0.0; layout.state_count()] };
        let mut mass = vec![0.0; layout.state_count()];
        for detour in &self.detours {
            mass.fill(0.0);
            mass.iter_mut()
                .zip(layout.start())
                .for_each(|(mass, start)| *mass = start / self.detours.len() as f64);
            for state in layout.states() {
                let here = mass[state.index()];
                let actions = match detour.action(state) {
                    Some(action) => action.index()..action.index() + 1,
                    None if state == detour.target => 0..layout.action_count(state),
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
