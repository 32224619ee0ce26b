//! The built-in environments that are drawn from a seed.

use mdp_core::{Environment, Key, Layout, Mdp, Options, Random, Result, Stream, limits};
use serde::Deserialize;

use crate::catalogue::environment_kind::{EnvironmentKind, horizon_key, required};

pub(crate) fn kinds() -> Vec<EnvironmentKind> {
    vec![
        hard("hard-loss", actions(), 0.25, lower_bounds::hard_loss_gap, lower_bounds::hard_loss)
            .with_summary("Uniform transitions, and one hidden action in each state that loses a little less (the preference paper's Theorem 1)."),
        hard("hard-preference", arms(), 0.05, lower_bounds::hard_preference_gap, lower_bounds::hard_preference)
            .with_summary("Uniform transitions, and one hidden arm in each state that only duels against bad arms reveal (the preference paper's Theorem 2). The arms must be even."),
        hard("hard-dynamics", actions(), 0.25, lower_bounds::hard_dynamics_gap, lower_bounds::hard_dynamics)
            .with_summary("New transitions each episode, and one hidden history-dependent policy that loses a little less (the dynamics paper's Theorem 5.2)."),
        EnvironmentKind::new("history-example", |_, _, _| lower_bounds::history_example())
            .with_summary("Two worlds in turn, which only a policy with memory can tell apart (the dynamics paper's Figure 1)."),
        random("random-loss", actions(), |mdp, phases, _, episodes, random| adversarial_dynamics::random_loss(mdp, phases, episodes, random))
            .with_summary("Random transitions, and Bernoulli losses with means uniform in [0, 1]."),
        random("random-preference", arms(), |mdp, phases, _, episodes, random| preference::random_preference(mdp, phases, episodes, random))
            .with_summary("Random transitions, and Bradley–Terry preferences with utilities uniform in [−2, 2]."),
        random("adaptive-preference", arms(), |mdp, phases, keys, episodes, random| {
            preference::adaptive_preference(mdp, phases, required(keys.period, "period")?, episodes, random)
        })
        .with_key(Key::whole("period", 1..=limits::EPISODES, "The episodes between its reactions."))
        .with_summary("As `random-preference`, but after each period the most played arm of each state becomes its worst."),
        on_random_mdp("drifting-preference", arms(), Options::new().with("cycles", 1), |mdp, keys, episodes, random| {
            preference::drifting_preference(mdp, required(keys.cycles, "cycles")?, episodes, random)
        })
        .with_key(Key::number("cycles", 0.0..=1000.0, "How often the preferences come full circle in the run; 1 by default."))
        .with_summary("As `random-preference`, but the utilities turn smoothly between two draws, in 1,000 small steps."),
        EnvironmentKind::new("lock", |options, _, seed| {
            let keys: Keys = options.parse()?;
            preference::lock(required(keys.horizon, "horizon")?, required(keys.choices, "arms")?, seed)
        })
        .with_key(horizon_key())
        .with_key(arms())
        .with_summary("A combination lock: one hidden pair at each step leads on to the only state that has a good arm."),
        EnvironmentKind::with_defaults("signposts", |_, _| Ok(Options::new().with("forks", 10).with("actions", 4)), |options, _, _| {
            let keys: Keys = options.parse()?;
            adversarial_dynamics::signposts(required(keys.forks, "forks")?, required(keys.choices, "actions")?)
        })
        .with_key(Key::whole("forks", 1..=limits::HORIZON as u64, "The forks in the road, each of which takes two steps; 10 by default."))
        .with_key(Key::whole("actions", 2..=4096, "The ways at a fork, and the worlds; 4 by default."))
        .with_summary("A long road whose signposts change with each episode. One step of memory is enough, and the whole history is far too much."),
        EnvironmentKind::with_defaults("riverswim", |_, _| Ok(Options::new().with("size", 6).with("horizon", 20)), |options, _, _| {
            let keys: Keys = options.parse()?;
            adversarial_dynamics::riverswim(required(keys.size, "size")?, required(keys.horizon, "horizon")?)
        })
        .with_key(size("The places in the river; 6 by default."))
        .with_key(Key::whole("horizon", 1..=limits::HORIZON as u64, "H: the steps in an episode; 20 by default."))
        .with_summary("A small sure reward downstream, and a large one after a long swim against the current (Osband, Russo and Van Roy, 2013)."),
        EnvironmentKind::with_defaults("deep-sea", |_, _| Ok(Options::new().with("size", 10)), |options, _, seed| {
            adversarial_dynamics::deep_sea(required(options.parse::<Keys>()?.size, "size")?, seed)
        })
        .with_key(size("The side of the grid, which is also the horizon; 10 by default."))
        .with_summary("One sequence of moves in a grid earns 1, and each of them costs a little (Osband and others, 2020)."),
    ]
}

fn size(summary: &str) -> Key {
    Key::whole("size", 2..=limits::HORIZON as u64, summary)
}

fn width() -> Key {
    Key::whole("width", 1..=limits::STATES as u64, "The states of a step.")
}

fn actions() -> Key {
    Key::whole("actions", 1..=limits::PAIRS as u64, "A: the actions of a state.")
}

fn arms() -> Key {
    Key::whole("arms", 2..=limits::ARMS as u64, "K: the arms that duel.")
}

/// The keys of these kinds. Each kind allows only those that it lists.
#[derive(Clone, Copy, Deserialize)]
struct Keys {
    horizon: Option<usize>,
    width: Option<usize>,
    #[serde(rename = "actions", alias = "arms")]
    choices: Option<usize>,
    forks: Option<usize>,
    size: Option<usize>,
    gap: Option<f64>,
    successors: Option<usize>,
    phases: Option<usize>,
    period: Option<u64>,
    cycles: Option<f64>,
}

impl Keys {
    /// The horizon, the width, and the actions or arms that `choices` names.
    fn sizes(&self, choices: &Key) -> Result<[usize; 3]> {
        Ok([
            required(self.horizon, "horizon")?,
            required(self.width, "width")?,
            required(self.choices, choices.name())?,
        ])
    }
}

fn hard<E: Environment + 'static>(
    name: &str,
    choices: Key,
    largest_gap: f64,
    hardest_gap: fn(usize, usize, usize, u64) -> f64,
    construct: fn(usize, usize, usize, f64, u64) -> Result<E>,
) -> EnvironmentKind {
    let (for_gap, for_instance) = (choices.clone(), choices.clone());
    EnvironmentKind::with_defaults(
        name,
        move |options, episodes| {
            let [horizon, width, choices] = options.parse::<Keys>()?.sizes(&for_gap)?;
            Ok(Options::new().with("gap", hardest_gap(horizon, width, choices, episodes)))
        },
        move |options, _, seed| {
            let keys: Keys = options.parse()?;
            let [horizon, width, choices] = keys.sizes(&for_instance)?;
            construct(horizon, width, choices, keys.gap.unwrap_or(largest_gap), seed)
        },
    )
    .with_key(horizon_key())
    .with_key(width())
    .with_key(choices)
    .with_key(Key::positive("gap", largest_gap, "ε: how much better the hidden choice is. By default, the theorem's hardest for this many episodes."))
}

/// A kind with random transitions, and `phases`.
fn random<E: Environment + 'static>(
    name: &str,
    choices: Key,
    construct: fn(&Mdp, usize, Keys, u64, &mut Random) -> Result<E>,
) -> EnvironmentKind {
    on_random_mdp(
        name,
        choices,
        Options::new().with("phases", 1),
        move |mdp, keys, episodes, random| {
            let phases = required(keys.phases, "phases")?;
            mdp_core::ensure!(
                phases as u64 <= episodes,
                "`phases` is {phases}, but there are only {episodes} episodes"
            );
            construct(mdp, phases, keys, episodes, random)
        },
    )
    .with_key(Key::whole(
        "phases",
        1..=100_000,
        "Equal parts of the run, each with new losses or preferences; 1 by default.",
    ))
}

fn on_random_mdp<E: Environment + 'static>(
    name: &str,
    choices: Key,
    defaults: Options,
    construct: impl Fn(&Mdp, Keys, u64, &mut Random) -> Result<E> + Send + Sync + 'static,
) -> EnvironmentKind {
    let key = choices.clone();
    EnvironmentKind::with_defaults(
        name,
        move |_, _| Ok(defaults.clone().with("successors", 3)),
        move |options, episodes, seed| {
            let keys: Keys = options.parse()?;
            let [horizon, width, choices] = keys.sizes(&key)?;
            let actions = if key.name() == "arms" { choices * choices } else { choices };
            let mut random = Random::new(seed, Stream::Instance);
            let successors = required(keys.successors, "successors")?;
            let mdp =
                Mdp::random(&Layout::grid(horizon, width, actions)?, successors, &mut random)?;
            construct(&mdp, keys, episodes, &mut random)
        },
    )
    .with_key(horizon_key())
    .with_key(width())
    .with_key(choices)
    .with_key(Key::whole(
        "successors",
        1..=limits::STATES as u64,
        "The states that can follow an action; 3 by default.",
    ))
}
