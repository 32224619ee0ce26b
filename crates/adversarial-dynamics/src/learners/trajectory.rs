//! `ad-ftrl` and `ad-md`: Algorithms 1 and 2 of *Minimax Optimal Adversarial Reinforcement Learning*.

use mdp_core::checkpoint::{decode, encode};
use mdp_core::math::arg_max;
use mdp_core::{
    Action, Behaviour, Choice, DeclaredOptions, Episode, Feedback, Learner, LearnerKind, Objective,
    Options, Random, Result, Setting, State, Step, TuningRule,
};

use super::duels::DuelLosses;
use super::note::StepNote;
use super::rates::{
    DuelOptions, MirrorOptions, Rates, TrajectoryOptions, Tuner, Update, check_saved_episodes,
};
use super::v1;
use crate::tree::costs::{Rule, Tree};

/// `ad-ftrl`: follow the regularised leader over whole trajectories (Algorithm 1).
///
/// Π(τ) is the product of a policy's action probabilities along the trajectory τ. An episode with
/// total loss ℓ adds ℓ / (γ + Π(τ)) to its own trajectory's estimate Υ, and the next policy solves
///
/// ```math
/// \min_{\pi \ge \varepsilon} \; \eta \langle \Pi, \Upsilon \rangle + \sum_\tau \Pi(\tau) \log \Pi(\tau)
/// ```
///
/// The paper prices that step at the number of trajectories, N. It splits into one small problem
/// for each history, of which only the episode's own change, so here it is exact in O(H·A), and
/// only histories that have had a loss take memory. With `theory` tuning the regret against the
/// best history-dependent policy is Õ(√(NT)) (Theorem 5.1), which says nothing while T < N.
///
/// In that problem an action's cost is the mean value of the histories that follow it, over all
/// states of the next layer, which makes the early layers slow. `practical` tuning takes their sum
/// (`backup = "sum"`): every history's entropy then has the same weight. The theorem is for the
/// mean.
///
/// | tuning | η | γ | ε | `backup` |
/// |---|---|---|---|---|
/// | `theory` | √(𝐒/𝐀)·(log N / H) / √T | 1 / (2√(NT)) | min(1/T, 1/A) | `mean` |
/// | `practical` | 3.5·√(min(2, X/𝐀)·log A / T) | η / 32 | 0 | `sum` |
///
/// Here 𝐒 and 𝐀 are the products over the layers of the numbers of states and of actions, N = 𝐒𝐀,
/// and X counts the sequences of states of every length up to H. It learns from an episode's total
/// loss alone, so in one fixed world [`ucbvi`](crate::ucbvi()) is far better.
///
/// Episodes may overlap. One that is cut short counts the losses that it has.
///
/// # With duels
///
/// This form is ours, and aims at the Borda winner. Each step explores with the chance γ
/// (`exploration_rate`): it shows a uniformly drawn pair of the K arms, and the loser's estimate at that
/// history h rises by
///
/// ```math
/// \frac{K}{2 \gamma \, \Pi(h)}
/// ```
///
/// where Π(h) is the product of its probabilities before that step. A pair's estimate is the mean of
/// its arms', and is unbiased for the pair's loss times the world's chance of h. The floor ε is γ/A, so
/// the policy that it solves for is the one that it plays, exploration included.
///
/// With R = X·log A and V = K·𝐀/A, the rates balance R/η + ηVT/γ + γHT, which then grows as T^⅔. So γ is
/// (RV / (H²T))^⅓, but at most 1/(2H). η is √(Rγ / (VT)) with `theory`, and 16 times that with `practical`.
pub fn ad_ftrl() -> LearnerKind {
    let construct = |setting: &Setting, options: &Options| {
        let duels = DuelOptions::from_options(&options.without(&TrajectoryOptions::keys()))?;
        let options = TrajectoryOptions::from_options(&options.without(&DuelOptions::keys()))?;
        Trajectories::new(setting, options, duels, Rule::Leader)
    };
    let keys = TrajectoryOptions::keys().into_iter().chain(DuelOptions::keys());
    with_common_needs(keys.fold(LearnerKind::new("ad-ftrl", construct), LearnerKind::with_key))
        .with_objective(Objective::Borda)
        .with_variant("restart", 130)
        .with_summary("Follows the regularised leader over trajectories, and competes with history-dependent policies when transitions change. With duels, its regret grows as T^⅔.")
}

/// `ad-md`: mirror descent over whole trajectories (Algorithm 2).
///
/// It has the estimator and the options of [`ad_ftrl`], and each step solves
///
/// ```math
/// \min_{\pi \ge \varepsilon} \; \eta \langle \Pi, \hat\ell_t \rangle + \sum_\tau \Pi(\tau) \log \frac{\Pi(\tau)}{\Pi_t(\tau)}
/// ```
///
/// With a constant η the two agree until the floor binds. `update = "shortcut"` is the paper's
/// "PO-based" step, π ∝ π·exp(−η·estimate) at every history of the episode, with the floor applied.
/// It does not solve the problem above: it moves the early layers much further.
pub fn ad_md() -> LearnerKind {
    let construct = |setting: &Setting, options: &Options| {
        let mirror = MirrorOptions::from_options(&options.without(&TrajectoryOptions::keys()))?;
        let rule = match mirror.update {
            Update::Exact => Rule::Mirror,
            Update::Shortcut => Rule::Shortcut,
        };
        let options = TrajectoryOptions::from_options(&options.without(&MirrorOptions::keys()))?;
        Trajectories::new(setting, options, DuelOptions::default(), rule)
    };
    let keys = TrajectoryOptions::keys().into_iter().chain(MirrorOptions::keys());
    with_common_needs(keys.fold(LearnerKind::new("ad-md", construct), LearnerKind::with_key))
        .with_feedback(Feedback::Losses)
        .with_variant("update", Update::Shortcut)
        .with_summary("Mirror descent over trajectories: `ad-ftrl`, except that it forgets how far below the floor an action was.")
}

fn with_common_needs(kind: LearnerKind) -> LearnerKind {
    kind.with_variant("tuning", TuningRule::Theory)
        .with_stand_ins()
        .with_overlap()
        .with_exponent(0.5)
}

struct Trajectories {
    tree: Tree,
    rule: Rule,
    tuner: Tuner,
    known_episodes: Option<u64>,
    /// The T that `rates` are for.
    episodes: f64,
    rates: Rates,
    /// Present if the feedback is duels.
    duels: Option<DuelLosses>,
}

impl Trajectories {
    fn new(
        setting: &Setting,
        options: TrajectoryOptions,
        duel_options: DuelOptions,
        rule: Rule,
    ) -> Result<Self> {
        let max_histories = options.max_histories;
        let tuner = Tuner::new(setting, options, duel_options)?;
        let episodes = tuner.tuning.episodes(0);
        let rates = tuner.rates(episodes);
        let mut tree = Tree::new(setting.layout(), rule, tuner.backup, max_histories);
        tree.retune(1.0, rates.floor);
        let duels = DuelLosses::new(setting);
        Ok(Self { tree, rule, tuner, known_episodes: setting.episodes(), episodes, rates, duels })
    }

    #[inline]
    fn unstored_note(&self) -> StepNote {
        StepNote::unstored(self.tree.policy().stored())
    }

    /// The stored history that `state` makes after `steps`.
    #[inline(always)]
    fn node(&self, steps: &[Step], state: State) -> Option<usize> {
        let policy = self.tree.policy();
        let Some(last) = steps.last() else { return policy.child(None, state) };
        match StepNote::read(last).node() {
            Some(node) if node < policy.stored() && policy.state(node) == last.state() => {
                policy.child(Some((node, last.action())), state)
            }
            _ if StepNote::read(last) == self.unstored_note() => None,
            _ => self.node_from_start(steps, state),
        }
    }

    #[cold]
    fn node_from_start(&self, steps: &[Step], state: State) -> Option<usize> {
        self.tree.policy().find(steps.iter().map(|step| (step.state(), step.action())), state)
    }

    #[cold]
    fn retune(&mut self, episodes: f64) {
        let rates = self.tuner.rates(episodes);
        self.tree.retune(rates.learning_rate / self.rates.learning_rate, rates.floor);
        self.episodes = episodes;
        self.rates = rates;
    }
}

/// [`Choice::draw`], with no draw for one action and no loop for two.
#[inline(always)]
fn draw(probabilities: &[f64], random: &mut Random) -> Choice {
    match probabilities {
        [_] => Choice::new(Action::new(0), 1.0),
        &[first, second] => {
            let action = usize::from((random.uniform() >= first) & (second > 0.0));
            Choice::new(Action::new(action), probabilities[action])
        }
        _ => Choice::draw(probabilities, random),
    }
}

impl Learner for Trajectories {
    #[inline]
    fn begin(&mut self, number: u64, _: &mut Random) -> Result<u64> {
        if self.known_episodes.is_none() && self.tuner.tuning.episodes(number) > self.episodes {
            self.retune(self.tuner.tuning.episodes(number));
        }
        Ok(0)
    }

    #[inline(always)]
    fn choose(&mut self, episode: &Episode, state: State, random: &mut Random) -> Result<Choice> {
        if self.tree.is_decided(state) {
            return Ok(self.unstored_note().on(Choice::new(Action::new(0), 1.0)));
        }
        let policy = self.tree.policy();
        let choice = match self.node(episode.steps(), state) {
            Some(node) => StepNote::stored(node).on(draw(policy.probabilities(node), random)),
            None => {
                let actions = policy.layout().action_count(state);
                self.unstored_note()
                    .on(Choice::new(Action::new(random.below(actions)), 1.0 / actions as f64))
            }
        };
        Ok(match &self.duels {
            Some(duels) => duels.marked(choice, state, self.rates.exploration_rate, random),
            None => choice,
        })
    }

    #[inline]
    fn learn(&mut self, episode: &Episode) -> Result<()> {
        let steps = episode.steps();
        if let Some(duels) = &mut self.duels {
            return duels.charge(&mut self.tree, steps, self.rates);
        }
        let mut loss = 0.0;
        let mut probability = 1.0;
        let mut undecided = 0;
        for step in steps {
            loss += step.outcome().unwrap_or(0.0);
            probability *= step.probability();
            undecided += usize::from(!self.tree.is_decided(step.state()));
        }
        if loss == 0.0 {
            return Ok(());
        }
        let Rates { learning_rate, implicit_exploration, .. } = self.rates;
        let charge = learning_rate * loss / (implicit_exploration + probability);
        // Only decided states follow one that is decided, so these are the first steps.
        self.tree.charge(StepNote::path(&steps[..undecided]), charge)
    }

    #[inline]
    fn behaviour(&self) -> Behaviour<'_> {
        Behaviour::History(self.tree.policy())
    }

    /// Only a start state has one history, and so one best action.
    fn best_action(&self, state: State) -> Option<Action> {
        let policy = self.tree.policy();
        policy.child(None, state).map(|node| Action::new(arg_max(policy.probabilities(node))))
    }

    fn parameters(&self) -> Options {
        let parameters = self
            .tuner
            .tuning
            .rule()
            .parameters()
            .with("learning_rate", self.rates.learning_rate)
            .with("implicit_exploration", self.rates.implicit_exploration)
            .with("floor", self.rates.floor)
            .with("backup", self.tuner.backup)
            .with("max_histories", self.tree.max_histories());
        match self.rule {
            Rule::Leader if self.duels.is_some() => {
                parameters.with("exploration_rate", self.rates.exploration_rate)
            }
            Rule::Leader => parameters,
            Rule::Mirror => parameters.with("update", Update::Exact),
            Rule::Shortcut => parameters.with("update", Update::Shortcut),
        }
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = self.tuner.warnings(self.known_episodes);
        if self.rule == Rule::Shortcut {
            warnings.push("`update = \"shortcut\"` doesn't solve the mirror step, so the theorem doesn't cover it".to_owned());
        }
        warnings
    }

    fn save(&self) -> Result<Option<Vec<u8>>> {
        encode(&v1::Trajectories { episodes: self.episodes as u64, tree: self.tree.save()? })
            .map(Some)
    }

    fn restore(&mut self, saved: &[u8]) -> Result<()> {
        let v1::Trajectories { episodes, tree } = decode(saved)?;
        check_saved_episodes(self.tuner.tuning, episodes)?;
        let rates = self.tuner.rates(episodes as f64);
        self.tree.restore(&tree, rates.floor)?;
        self.episodes = episodes as f64;
        self.rates = rates;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use mdp_core::Stream;

    use super::*;

    #[test]
    fn the_quick_draw_of_two_actions_is_the_plain_one() {
        let mut quick = Random::new(0, Stream::Learner);
        let mut plain = quick.clone();
        // The last stands for a sum that rounding has left below 1.
        for probabilities in [[0.3, 0.7], [0.0, 1.0], [1.0, 0.0], [0.5, 0.0]].repeat(100) {
            assert_eq!(draw(&probabilities, &mut quick), Choice::draw(&probabilities, &mut plain));
        }
    }
}
