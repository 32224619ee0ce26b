//! The `global` learner.

use super::options::RateOptions;
use mdp_core::checkpoint::{decode, encode};
use mdp_core::{
    Action, Behaviour, Choice, Detour, Detours, Episode, Feedback, Layout, Learner, LearnerKind,
    Objective, Options, Random, Result, Setting, State, Tuning, TuningRule, ensure,
};
use occupancy::EntropySolver;

use super::notes::{ChanceNote, DetourNote};
use super::v1;
use crate::estimate::charges::{Charges, Sizes};
use crate::estimate::estimators::one_sided;
use crate::model::pair::Pair;

/// What `practical` multiplies the theorem's η and γ by.
const PRACTICAL: Rates = Rates { learning_rate: 16.0, exploration_rate: 0.5 };

/// `global`: Algorithm 1 of *Reinforcement Learning from Adversarial Preferences in Tabular MDPs*.
///
/// With probability 1 − γ an episode plays the policy of entropy FTRL over the occupancy polytope
/// (equation 4) and teaches nothing. Otherwise it heads for a uniformly drawn state s, and plays a
/// uniform pair if it gets there, which it does with probability r(s). The left arm's estimated loss is
///
/// ```math
/// \frac{S K\,(1 - o)}{\gamma\, r(s)}
/// ```
///
/// With `theory`, its expected regret is at most 4·(H²S²K·log SK)^⅓·T^⅔ (Theorem 3). It needs known
/// transitions, and episodes may overlap.
pub fn global() -> LearnerKind {
    LearnerKind::declared("global", Global::new)
        .with_summary("Entropy FTRL over all occupancy measures, exploring one state at a time (the preference paper's Algorithm 1).")
        .with_variant("tuning", TuningRule::Theory)
        .with_feedback(Feedback::Duels)
        .with_size_check(Detours::check_size)
        .with_objective(Objective::Borda)
        .with_stand_ins()
        .with_transitions(|_| true)
        .with_overlap()
        .with_exponent(2.0 / 3.0)
}

#[derive(Clone, Copy, Debug)]
struct Rates {
    learning_rate: f64,
    exploration_rate: f64,
}

/// The η and γ of Theorem 3, before γ is clipped to ½.
fn theorem_rates(
    Sizes { horizon, states, arms }: Sizes,
    episodes: f64,
    learning_rate: Option<f64>,
) -> Rates {
    let (size, log) = (states * states * arms, libm::log(states * arms));
    let learning_rate = learning_rate
        .unwrap_or_else(|| libm::cbrt(horizon * log * log / (size * episodes * episodes)));
    Rates { learning_rate, exploration_rate: (learning_rate * size / (2.0 * horizon)).sqrt() }
}

/// The chance that an episode takes this one of `detours`, arrives, and plays a given pair.
fn pair_chance(exploration_rate: f64, detours: &Detours, detour: &Detour, arms: usize) -> f64 {
    exploration_rate / detours.as_slice().len() as f64 * detour.reach() / (arms * arms) as f64
}

struct Global {
    layout: Layout,
    ended_loss: f64,
    sizes: Sizes,
    tuning: Tuning,
    by_hand: RateOptions,
    detours: Detours,
    solver: EntropySolver,
    charges: Charges,
    /// The T that `rates` are for.
    episodes: f64,
    rates: Rates,
    costs: Vec<f64>,
    /// Whether a skip has settled that the next episode explores.
    must_explore: bool,
}

impl Global {
    fn new(setting: &Setting, by_hand: RateOptions) -> Result<Self> {
        let (mdp, tuning) = (setting.require_transitions()?, Tuning::new(setting, by_hand.tuning)?);
        let mut learner = Self {
            layout: setting.layout().clone(),
            ended_loss: setting.ended_loss(),
            sizes: Sizes::new(setting),
            tuning,
            by_hand,
            detours: Detours::new(mdp)?,
            solver: EntropySolver::new(mdp)?,
            charges: Charges::new(setting),
            episodes: 0.0,
            rates: PRACTICAL,
            costs: vec![0.0; setting.layout().pair_count()],
            must_explore: false,
        };
        learner.retune(tuning.episodes(0))?;
        Ok(learner)
    }

    /// With `theory`, γ follows from an η that was set by hand.
    fn theorem(&self, episodes: f64) -> Rates {
        let by_hand = self.by_hand.learning_rate.filter(|_| self.tuning.is_theory());
        theorem_rates(self.sizes, episodes, by_hand)
    }

    fn rates_for(&self, episodes: f64) -> Rates {
        let theorem = self.theorem(episodes);
        let factors = if self.tuning.is_theory() {
            Rates { learning_rate: 1.0, exploration_rate: 1.0 }
        } else {
            PRACTICAL
        };
        Rates {
            learning_rate: self
                .by_hand
                .learning_rate
                .unwrap_or(factors.learning_rate * theorem.learning_rate),
            exploration_rate: self
                .by_hand
                .exploration_rate
                .unwrap_or((factors.exploration_rate * theorem.exploration_rate).min(0.5)),
        }
    }

    fn retune(&mut self, episodes: f64) -> Result<()> {
        let rates = self.rates_for(episodes);
        self.solve(rates.learning_rate)?;
        (self.episodes, self.rates) = (episodes, rates);
        Ok(())
    }

    /// Learns from an episode that explored.
    #[inline(never)]
    fn charge(&mut self, episode: &Episode) -> Result<()> {
        ChanceNote::check(episode)?;
        let (arms, counted) = (self.charges.arms(), u64::from(!episode.steps().is_empty()));
        self.charges.episodes += counted;
        let explored = episode
            .steps()
            .iter()
            .find_map(|step| Some((step, ChanceNote::read(step)?, step.outcome()?)));
        if let Some((step, ChanceNote(chance), outcome)) =
            explored.filter(|&(.., outcome)| outcome < 1.0)
        {
            let (arm, charge) =
                one_sided(Pair::from_action(step.action(), arms), outcome, arms, chance);
            let total = self.charges.total_mut(step.state(), arm);
            let before = std::mem::replace(total, *total + charge);
            self.solve(self.rates.learning_rate).inspect_err(|_| {
                *self.charges.total_mut(step.state(), arm) = before;
                self.charges.episodes -= counted;
            })?;
        }
        Ok(())
    }

    /// Equation (4).
    fn solve(&mut self, learning_rate: f64) -> Result<()> {
        self.costs.fill(0.0);
        for state in self.layout.states() {
            self.charges.add_losses(
                state,
                learning_rate,
                self.ended_loss,
                &mut self.costs[self.layout.pairs(state)],
            );
        }
        self.solver.solve(&self.costs).map(drop)
    }
}

impl Learner for Global {
    #[inline(always)]
    fn begin(&mut self, number: u64, random: &mut Random) -> Result<u64> {
        if self.tuning.episodes(number) != self.episodes {
            self.retune(self.tuning.episodes(number))?;
        }
        let explores =
            std::mem::take(&mut self.must_explore) || random.chance(self.rates.exploration_rate);
        Ok(if explores { DetourNote::draw(&self.detours, random) } else { DetourNote::NONE }
            .written())
    }

    /// The note at the target is the pair's chance, under the γ that the episode began with.
    #[inline(always)]
    fn choose(&mut self, episode: &Episode, state: State, random: &mut Random) -> Result<Choice> {
        if let Some(detour) = DetourNote::read(episode, &self.detours) {
            if let Some(action) = detour.action(state) {
                return Ok(Choice::new(action, 1.0));
            }
            if state == detour.target() {
                let episodes = self.tuning.episodes(episode.number());
                let rates =
                    if episodes == self.episodes { self.rates } else { self.rates_for(episodes) };
                let actions = self.layout.action_count(state);
                let chance =
                    pair_chance(rates.exploration_rate, &self.detours, detour, self.charges.arms());
                return Ok(ChanceNote(chance)
                    .on(Choice::new(Action::new(random.below(actions)), 1.0 / actions as f64)));
            }
        }
        Ok(self.solver.policy().choose(state, random))
    }

    #[inline(always)]
    fn learn(&mut self, episode: &Episode) -> Result<()> {
        if episode.steps().iter().any(|step| ChanceNote::read(step).is_some()) {
            return self.charge(episode);
        }
        self.charges.episodes += u64::from(!episode.steps().is_empty());
        Ok(())
    }

    fn skip(&mut self, number: u64, most: u64, random: &mut Random) -> Option<u64> {
        let is_settled = self.tuning.episodes(number.saturating_add(most)) == self.episodes;
        let (quiet, most) =
            (random.failures(self.rates.exploration_rate), if is_settled { most } else { 0 });
        self.must_explore = quiet < most;
        self.charges.episodes += quiet.min(most);
        Some(quiet.min(most))
    }

    #[inline(always)]
    fn behaviour(&self) -> Behaviour<'_> {
        Behaviour::Detours {
            policy: self.solver.policy(),
            detours: &self.detours,
            rate: self.rates.exploration_rate,
        }
    }

    fn borda_scores(&self, state: State) -> Option<Vec<f64>> {
        self.charges.borda_scores(state)
    }

    fn parameters(&self) -> Options {
        self.tuning
            .rule()
            .parameters()
            .with("learning_rate", self.rates.learning_rate)
            .with("exploration_rate", self.rates.exploration_rate)
    }

    fn warnings(&self) -> Vec<String> {
        let wanted = self.theorem(self.episodes).exploration_rate;
        let clipped =
            self.tuning.is_theory() && wanted > 0.5 && self.by_hand.exploration_rate.is_none();
        let warning = || {
            format!(
                "the theorem doesn't cover {} episodes: its exploration rate, {wanted:.3}, is clipped to 0.5",
                self.episodes
            )
        };
        clipped.then(warning).into_iter().collect()
    }

    fn save(&self) -> Result<Option<Vec<u8>>> {
        let (charges, solver) = (self.charges.store(), self.solver.save()?);
        encode(&v1::Global { charges, episodes: self.episodes, solver }).map(Some)
    }

    fn restore(&mut self, saved: &[u8]) -> Result<()> {
        let v1::Global { charges, episodes, solver } = decode(saved)?;
        ensure!(
            (1.0..=mdp_core::limits::EPISODES as f64).contains(&episodes),
            "the saved number of episodes is {episodes}"
        );
        (self.episodes, self.rates) = (episodes, self.rates_for(episodes));
        self.charges.restore(&charges)?;
        self.solver.restore(&solver)
    }
}
