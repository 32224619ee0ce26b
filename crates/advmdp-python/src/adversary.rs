//! An adversary that is written in Python.

use std::sync::Arc;

use adversarial_dynamics::PastWorlds;
use advmdp_experiment::EnvironmentKind;
use mdp_core::{
    Comparator, Environment, Episode, Policy, Random, Result, Setting, Stage, Stream, World,
};
use numpy::IntoPyArray;
use pyo3::intern;
use pyo3::prelude::*;

use crate::convert::to_scalars;
use crate::frame::{Answer, Frame};
use crate::hosting::{Caught, Plays, keys};
use crate::turns::Turns;
use crate::world::{Flat, revalued};

/// `observe` gets at most about this many steps at once, however long a world holds.
const MOST_STEPS: u64 = 1 << 20;

/// The attributes of an `advmdp._adversary.Kind`.
#[derive(FromPyObject)]
pub(crate) struct AdversaryKind {
    pub(crate) name: String,
    pub(crate) fingerprint: String,
    keys: Vec<(String, bool)>,
    observes: bool,
    observes_policy: bool,
    changes_transitions: bool,
    start: Py<PyAny>,
}

impl AdversaryKind {
    pub(crate) fn into_environment_kind(self, caught: Caught) -> EnvironmentKind {
        let this = Arc::new(self);
        let shared = this.clone();
        let kind = EnvironmentKind::new(&this.name, move |options, episodes, seed| {
            let arguments =
                (episodes, Random::new(seed, Stream::Instance).bits(), to_scalars(options));
            let mut running =
                caught.call(|py| Running::new(shared.start.bind(py).call1(arguments)?))?;
            let (world, end) = running.next_world(&caught, 0, None)?;
            let setting = if shared.changes_transitions {
                told_setting(&caught, &running, &world)?
            } else {
                Setting::of(&world)?
            };
            Ok(Hosted {
                setting,
                past: shared.changes_transitions.then(|| Ok(PastWorlds::new())),
                plays: shared.observes.then(Plays::default),
                observes_policy: shared.observes_policy,
                policy: None,
                caught: caught.clone(),
                running,
                turns: Turns::default(),
                world,
                span: [0, end],
            })
        });
        keys(&this.keys).fold(kind, EnvironmentKind::with_key)
    }
}

/// What learners know where the transitions may change: only those that the adversary tells them.
fn told_setting(caught: &Caught, running: &Running, first: &World) -> Result<Setting> {
    let told = caught.call(|py| {
        let flat: Option<Flat> = running.checker.bind(py).getattr("told")?.extract()?;
        Ok(flat.map(|flat| flat.world(Some(first.mdp()))))
    })?;
    match told {
        Some(world) => Setting::of(&world?),
        None => Ok(Setting::of_layout(first.mdp().layout(), first.feedback())?
            .with_objective(first.objective())),
    }
}

/// One run's adversary.
struct Running {
    adversary: Py<PyAny>,
    /// An `advmdp._adversary._Running`, which checks its worlds.
    checker: Py<PyAny>,
    /// That of the last world.
    frame: Option<Frame>,
}

impl Running {
    fn new(checker: Bound<'_, PyAny>) -> PyResult<Self> {
        let adversary = checker.getattr("adversary")?.unbind();
        Ok(Self { adversary, checker: checker.unbind(), frame: None })
    }

    /// The world from `episode` on, and the episode at which it ends.
    fn next_world(
        &mut self,
        caught: &Caught,
        episode: u64,
        last: Option<&World>,
    ) -> Result<(World, u64)> {
        let (world, episodes) = caught.call(|py| {
            let answer =
                self.adversary.bind(py).call_method1(intern!(py, "next_world"), (episode,))?;
            match (Answer::read(&answer), last) {
                (Some(read), Some(last)) if self.frame.as_ref() == Some(&read.frame) => {
                    // The full check names a fault's place, and forgives rounding past 1.
                    if let Ok(world) = revalued(last, read.values) {
                        return Ok((Ok(world), read.episodes));
                    }
                }
                (read, _) => self.frame = read.map(|read| read.frame),
            }
            let (flat, episodes): (Flat, u64) =
                self.checker.bind(py).call_method1("checked", (episode, answer))?.extract()?;
            Ok((flat.world(last.map(World::mdp)), episodes))
        })?;
        Ok((
            world.map_err(|error| error.at(format_args!("episode {episode}")))?,
            episode.saturating_add(episodes),
        ))
    }
}

struct Hosted {
    caught: Caught,
    running: Running,
    turns: Turns,
    setting: Setting,
    world: World,
    /// The first episode of `world`, and the first after it.
    span: [u64; 2],
    /// The worlds before it, if their transitions may differ. Once they are too many to keep, the error
    /// stands in their place, and the run goes on without its regret.
    past: Option<Result<PastWorlds>>,
    /// The episodes that it has yet to be shown, if it looks.
    plays: Option<Plays>,
    observes_policy: bool,
    /// The learner's probabilities, until it has been shown them.
    policy: Option<Vec<f64>>,
}

impl Hosted {
    fn show_plays(&mut self) -> Result<()> {
        let Some(plays) = self.plays.as_mut().filter(|plays| plays.episodes > 0) else {
            return Ok(());
        };
        plays.count_within_steps(self.setting.layout().layer(0).len());
        self.caught.call(|py| {
            self.running
                .adversary
                .call_method1(py, intern!(py, "observe"), (plays.take(py)?,))
                .map(drop)
        })
    }

    /// Shows the adversary what it watches, and takes its world for `episode`, since the last is over.
    fn move_to(&mut self, episode: u64) -> Result<()> {
        self.show_plays()?;
        if self.observes_policy {
            let policy = self.policy.take();
            self.caught.call(|py| {
                let policy = policy.map(|policy| policy.into_pyarray(py));
                self.running.checker.call_method1(py, intern!(py, "observe_policy"), (policy,))
            })?;
        }
        while episode >= self.span[1] {
            let [first, next] = self.span;
            if let Some(Ok(past)) = &mut self.past
                && let Err(error) = past.add(&self.world, (next - first) as f64)
            {
                self.past = Some(Err(error));
            }
            let (world, end) = self.running.next_world(&self.caught, next, Some(&self.world))?;
            (self.world, self.span) = (world, [next, end]);
        }
        Ok(())
    }

    fn best_loss_among(&self, comparator: Comparator, episodes: u64) -> Result<f64> {
        let mut past = self.past.clone().unwrap_or_else(|| Ok(PastWorlds::new()))?;
        past.add(&self.world, episodes.saturating_sub(self.span[0]) as f64)?;
        past.best_loss(comparator)
    }
}

impl Environment for Hosted {
    fn setting(&self) -> &Setting {
        &self.setting
    }

    fn stage(&mut self, episode: u64) -> Result<Stage> {
        let batch = MOST_STEPS.div_ceil(self.setting.layout().horizon() as u64);
        if episode >= self.span[1] {
            let is_busy = self.turns.is_busy();
            // One hold on the GIL serves all of its calls.
            Python::attach(|py| {
                self.turns.begin_call(py, is_busy);
                self.move_to(episode)
            })?;
        } else if self.plays.as_ref().is_some_and(|plays| plays.episodes >= batch) {
            self.show_plays()?;
        }
        let room = self.plays.as_ref().map_or(u64::MAX, |plays| batch - plays.episodes);
        Ok(Stage::new(self.world.clone(), room.min(self.span[1] - episode)))
    }

    fn is_adaptive(&self) -> bool {
        self.plays.is_some() || self.observes_policy
    }

    fn wants_policy(&self, episode: u64) -> bool {
        self.observes_policy && episode >= self.span[1]
    }

    fn observe_policy(&mut self, policy: Option<&Policy>) {
        self.policy = policy.map(|policy| policy.probabilities().to_vec());
    }

    fn observe(&mut self, episode: &Episode) {
        self.plays.iter_mut().for_each(|plays| plays.push(episode));
    }

    fn best_loss(&self, episodes: u64) -> Result<Option<f64>> {
        let best = || self.best_loss_among(Comparator::HistoryDependent, episodes);
        self.past.is_some().then(best).transpose()
    }

    fn best_markov_loss(&self, episodes: u64) -> Result<f64> {
        self.best_loss_among(Comparator::Markov, episodes)
    }

    fn comparator(&self) -> Comparator {
        if self.past.is_some() { Comparator::HistoryDependent } else { Comparator::Markov }
    }

    /// Python's state isn't saved, so a stopped run starts again.
    fn save(&self) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }
}
