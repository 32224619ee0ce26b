//! The parameters of `ad-ftrl` and `ad-md`.

use mdp_core::support::{LARGEST_RATE, Tuning, log_sum_exp};
use mdp_core::{Layout, Options, Result, Setting, Value, ensure, limits};

use crate::tree::Backup;

/// η, γ and ε for one T.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rates {
    pub(crate) learning_rate: f64,
    pub(crate) implicit_exploration: f64,
    pub(crate) floor: f64,
}

/// Everything that the rates follow from, besides T. Products over the layers are kept as logs.
#[derive(Clone, Debug)]
pub(crate) struct Tuner {
    pub(crate) tuning: Tuning,
    pub(crate) backup: Backup,
    options: Options,
    horizon: f64,
    most_actions: f64,
    /// log 𝐒, the product of the layers' numbers of states.
    log_states: f64,
    /// log 𝐀, the product of their largest numbers of actions.
    log_actions: f64,
    /// log X, the number of sequences of states of any length.
    log_sequences: f64,
}

/// The largest number of actions in each layer.
pub(crate) fn layer_actions(layout: &Layout) -> impl Iterator<Item = usize> {
    (0..layout.horizon()).map(|layer| {
        layout.layer(layer).map(|state| layout.action_count(state)).fold(1, usize::max)
    })
}

/// The log of the product of `sizes`.
pub(crate) fn log_product(sizes: impl Iterator<Item = usize>) -> f64 {
    sizes.map(|size| libm::log(size as f64)).sum()
}

/// A count that is given by its log, as a message shows it.
pub(crate) fn count_text(log_count: f64) -> String {
    if log_count < 20.0 {
        format!("{:.0}", libm::exp(log_count))
    } else {
        format!("about 10^{:.0}", log_count / std::f64::consts::LN_10)
    }
}

/// Checks that a checkpoint's rates are for a T that `tuning` can have.
pub(crate) fn check_saved_episodes(tuning: Tuning, episodes: u64) -> Result<()> {
    let possible = (1..=limits::EPISODES).contains(&episodes)
        && tuning.episodes(episodes - 1) == episodes as f64;
    ensure!(possible, Checkpoint: "the saved rates are for {episodes} episodes, which can't be right");
    Ok(())
}

impl Tuner {
    pub(crate) fn new(setting: &Setting, options: &Options) -> Result<Self> {
        let (layout, tuning) = (setting.layout(), Tuning::new(setting, options)?);
        let most_actions = layout.max_actions() as f64;
        let floor = options.number("floor").unwrap_or(0.0);
        ensure!(
            floor <= 1.0 / most_actions,
            "`floor` is {floor}, but a state has {most_actions} actions; it must be at most 1/{most_actions}"
        );
        let sum = options.text("backup").map_or(!tuning.theory, |backup| backup == "sum");
        let mut log_states = 0.0;
        let lengths: Vec<f64> = (0..layout.horizon())
            .map(|layer| {
                log_states += libm::log(layout.layer(layer).len() as f64);
                log_states
            })
            .collect();
        Ok(Self {
            tuning,
            backup: if sum { Backup::Sum } else { Backup::Mean },
            options: options.clone(),
            horizon: layout.horizon() as f64,
            most_actions,
            log_states,
            log_sequences: log_sum_exp(&lengths),
            log_actions: log_product(layer_actions(layout)),
        })
    }

    /// The rates for T = `episodes`. What was set by hand stands.
    pub(crate) fn rates(&self, episodes: f64) -> Rates {
        let formulas = self.formulas(episodes);
        let given = |name, formula| self.options.number(name).unwrap_or(formula);
        Rates {
            learning_rate: given(
                "learning_rate",
                formulas.learning_rate.clamp(f64::MIN_POSITIVE, LARGEST_RATE),
            ),
            implicit_exploration: given("implicit_exploration", formulas.implicit_exploration),
            floor: given("floor", formulas.floor),
        }
    }

    fn formulas(&self, episodes: f64) -> Rates {
        if self.tuning.theory { self.theory(episodes) } else { self.practical(episodes) }
    }

    /// Theorem 5.1: η = √(𝐒/𝐀)·(log N / H) / √T and γ = 1 / (2√(NT)), with ε = min(1/T, 1/A).
    fn theory(&self, episodes: f64) -> Rates {
        let (log_size, root) = (self.log_states + self.log_actions, episodes.sqrt());
        let balance = libm::exp(0.5 * (self.log_states - self.log_actions));
        Rates {
            learning_rate: balance * log_size / self.horizon / root,
            implicit_exploration: 0.5 * libm::exp(-0.5 * log_size) / root,
            floor: 1.0 / episodes.max(self.most_actions),
        }
    }

    /// With summed values the regulariser's range is X·log A, and the stability term grows as η·𝐀·T.
    /// X counts state sequences that may well be impossible, so X/𝐀 is trusted only up to 2.
    fn practical(&self, episodes: f64) -> Rates {
        let balance = libm::exp(self.log_sequences - self.log_actions).min(2.0);
        let learning_rate = 3.5 * (balance * libm::log(self.most_actions) / episodes).sqrt();
        Rates { learning_rate, implicit_exploration: learning_rate / 32.0, floor: 0.0 }
    }

    pub(crate) fn warnings(&self, episodes: Option<u64>) -> Vec<String> {
        let Some(episodes) = episodes.map(|episodes| episodes as f64) else { return Vec::new() };
        let (log_size, mut warnings) = (self.log_states + self.log_actions, Vec::new());
        if libm::log(episodes) < log_size - 1e-9 {
            warnings.push(format!(
                "the guarantee is empty here: it needs more episodes than there are trajectories ({}), and there are {episodes}",
                count_text(log_size)
            ));
        }
        let formula = self.formulas(episodes).learning_rate;
        if formula > LARGEST_RATE && self.options.number("learning_rate").is_none() {
            warnings.push(format!(
                "the formula's `learning_rate` is clipped to {}, so the theorem doesn't cover this run",
                Value::from(LARGEST_RATE)
            ));
        }
        warnings
    }
}
