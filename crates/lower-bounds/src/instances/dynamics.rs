//! `hard-dynamics`: a hidden history-dependent policy, and transitions that give nothing away.

use mdp_core::math::{mix, split, threshold};
use mdp_core::{
    Action, Comparator, Domain, Draw, Environment, EnvironmentKind, Feedback, Law, Layout, Mdp,
    Options, Policy, Process, Random, Result, Setting, Stage, State, Stream, ensure, limits,
};

use crate::instances::checks::{check_gap, check_several};
use crate::instances::gaps::{WIDEST_LOSS_GAP, hard_dynamics_gap};

/// The most histories to visit in valuing a Markov policy.
const MOST_VISITED: usize = 1 << 16;

/// `hard-dynamics`: the instance of Theorem 5.2 of *Minimax Optimal Adversarial Reinforcement
/// Learning*.
///
/// Every layer has `width` states, and `seed` hides a deterministic history-dependent policy. Each
/// episode's world is a uniformly drawn sequence of states, and starts at the first. On the
/// sequence, the hidden action leads to its next state. Any other action, and any action off it,
/// leads uniformly to the other states. Only the last step has a loss: Bernoulli(½ − `gap`) on the
/// sequence with the hidden action, and otherwise Bernoulli(½). The gap is from 0 to ¼.
///
/// So the states are uniform whatever is played, and a policy loses ½ − `gap` times its chance of
/// matching the hidden one throughout. The paper's Appendix C.1 lets a stray episode rejoin the
/// sequence, which breaks that law (its Lemma C.3); here it can't.
///
/// The worlds are never listed. Regret is exact at every size for history-dependent policies and
/// for uniform play. For another Markov policy it is exact if the policy can match the hidden one
/// on at most 65,536 histories, and otherwise sampled.
pub fn hard_dynamics(
    horizon: usize,
    width: usize,
    actions: usize,
    gap: f64,
    seed: u64,
) -> Result<HardDynamics> {
    check_several("width", width)?;
    check_several("actions", actions)?;
    check_gap(gap, WIDEST_LOSS_GAP)?;
    let states = horizon.max(1) as f64 * width as f64;
    limits::check("steps in the horizon", horizon as f64, limits::HORIZON)?;
    limits::check("states over all steps", states, limits::STATES)?;
    limits::check("state-action pairs over all steps", states * actions as f64, limits::PAIRS)?;
    let layout =
        Layout::new(&vec![vec![actions; width]; horizon], &vec![1.0 / width as f64; width])?;
    let key = Random::new(seed, Stream::Instance).bits();
    let hidden =
        Hidden { horizon, width, actions, gap, key, thresholds: [0.5, 0.5 - gap].map(threshold) };
    Ok(HardDynamics {
        setting: Setting::known_transitions(&Mdp::uniform(&layout)?, Feedback::Losses)?,
        law: Law::process(key, hidden),
        hidden,
    })
}

mdp_core::options! {
    /// The options of `hard-dynamics`.
    struct HardDynamicsOptions {
        /// H: the steps in an episode.
        #[range(1..=limits::HORIZON as u64)]
        horizon: usize,
        /// The states of every step, including the first.
        #[range(1..=limits::STATES as u64)]
        width: usize,
        /// A: the actions of a state.
        #[range(1..=limits::PAIRS as u64)]
        actions: usize,
        /// ε: how much better the hidden choice is. By default, the theorem's hardest for this many episodes.
        #[range(Domain::Positive(WIDEST_LOSS_GAP))]
        gap: Option<f64>,
    }
}

pub(crate) fn kind() -> EnvironmentKind {
    EnvironmentKind::declared("hard-dynamics", |options: HardDynamicsOptions, instance| {
        let gap = options.gap.unwrap_or(WIDEST_LOSS_GAP);
hard_dynamics(options.horizon, options.width, options.actions, gap, instance.seed)
    })
    .with_derived_defaults(|options: HardDynamicsOptions, episodes| {
        Options::new().with("gap", hard_dynamics_gap(options.horizon, options.width, options.actions, episodes))
    })
    .with_summary("New transitions each episode, and one hidden history-dependent policy that loses a little less (the dynamics paper's Theorem 5.2).")
    .with_example(Options::new().with("horizon", 2).with("width", 2).with("actions", 2))
}

/// The environment that [`hard_dynamics`] makes. Learners that ask for its transitions get their
/// mean, which is uniform.
#[derive(Clone, Debug)]
pub struct HardDynamics {
    setting: Setting,
    law: Law,
    hidden: Hidden,
}

impl HardDynamics {
    /// What the hidden policy plays in the last of `states`, an episode's states from its first.
    pub fn hidden_action(&self, states: &[State]) -> Result<Action> {
        let layout = self.setting.layout();
        let fits =
            |(layer, state): (usize, &State)| layout.layer_range(layer).contains(&state.index());
        ensure!(
            !states.is_empty() && states.iter().enumerate().all(fits),
            "the states don't begin an episode; give one for each layer, from the first"
        );
        Ok(self
            .hidden
            .action(states.iter().fold(self.hidden.key, |hash, &state| extend(hash, state))))
    }
}

impl Environment for HardDynamics {
    fn setting(&self) -> &Setting {
        &self.setting
    }

    fn stage(&mut self, _: u64) -> Result<Stage> {
        Ok(Stage::new(self.law.clone(), u64::MAX))
    }

    fn best_loss(&self, episodes: u64) -> Result<Option<f64>> {
        Ok(Some(episodes as f64 * (0.5 - self.hidden.gap)))
    }

    fn instance_hash(&self) -> u64 {
        mix(self.hidden.key, self.hidden.gap.to_bits())
    }

    fn comparator(&self) -> Comparator {
        Comparator::HistoryDependent
    }
}

/// The law of an episode, with the world summed out.
#[derive(Clone, Copy, Debug)]
struct Hidden {
    horizon: usize,
    width: usize,
    actions: usize,
    gap: f64,
    /// The hash of no states.
    key: u64,
    /// The thresholds of the last loss, after a mistake and after none.
    thresholds: [u64; 2],
}

/// The hash of a sequence of states, from that of all but its last.
#[inline]
fn extend(hash: u64, state: State) -> u64 {
    mix(hash, state.index() as u64)
}

impl Hidden {
    #[inline]
    fn action(&self, hash: u64) -> Action {
        Action::new(split(hash, self.actions).0)
    }

    /// The chance that uniform play matches the hidden policy in `layer` and all later ones.
    fn guessed_from(&self, layer: usize) -> f64 {
        libm::pow(self.actions as f64, layer as f64 - self.horizon as f64)
    }
}

impl Process for Hidden {
    /// The memory is the hash of the states so far, and whether there has been no mistake.
    fn start(&self, memory: &mut [u64; 4], random: &mut Random) -> State {
        (memory[0], memory[1]) = (self.key, 1);
        State::new(random.below(self.width))
    }

    fn step(
        &self,
        memory: &mut [u64; 4],
        layer: usize,
        state: State,
        action: Action,
        random: &mut Random,
    ) -> Draw {
        memory[0] = extend(memory[0], state);
        memory[1] &= u64::from(action == self.action(memory[0]));
        if layer + 1 < self.horizon {
            return Draw::new(
                0.0,
                0.0,
                State::new((layer + 1) * self.width + random.below(self.width)),
            );
        }
        let matched = (memory[1] & 1) as u8;
        let lost = random.bits() < self.thresholds[usize::from(matched)];
        Draw::new(f64::from(u8::from(lost)), 0.5 - self.gap * f64::from(matched), state)
    }

    fn value(&self, policy: &Policy) -> Option<f64> {
        let (layout, uniform) = (policy.layout(), 1.0 / self.actions as f64);
        let last_uneven = policy.probabilities().iter().rposition(|&p| p != uniform);
        let depth = last_uneven.map_or(0, |pair| pair / (self.width * self.actions) + 1);
        let (mut matched, mut visited) = (0.0, 0);
        let mut pending = vec![(0, self.key, 1.0)];
        while let Some((layer, hash, chance)) = pending.pop() {
            if layer == depth {
                matched += chance;
                continue;
            }
            visited += self.width;
            (visited <= MOST_VISITED).then_some(())?;
            for state in layout.layer(layer) {
                let hash = extend(hash, state);
                let played = policy.at(state)[self.action(hash).index()];
                if played > 0.0 {
                    pending.push((layer + 1, hash, chance * played / self.width as f64));
                }
            }
        }
        Some(0.5 - self.gap * matched * self.guessed_from(depth))
    }

    fn uniform_values(
        &self,
        history: &[(State, Action)],
        state: State,
        values: &mut [f64],
    ) -> bool {
        let steps = history.len() + 1;
        let chance = libm::pow(self.width as f64, -(steps as f64));
        values.fill(0.5 * chance);
        let unbroken = history.iter().try_fold(self.key, |hash, &(state, action)| {
            Some(extend(hash, state)).filter(|&hash| action == self.action(hash))
        });
        if let Some(hash) = unbroken {
            values[self.action(extend(hash, state)).index()] -=
                chance * self.gap * self.guessed_from(steps);
        }
        true
    }
}
