//! What is kept of a finished run.

use mdp_core::support::{RawHistoryPolicy, RawRun};
use mdp_core::{Action, Behaviour, Comparator, Result, Run, State, ensure};
use serde::{Deserialize, Serialize};

use crate::design::grid::{Point, to_point};

/// The most rows of a final policy that are kept.
const MOST_POLICY_ROWS: usize = 200;
/// The most histories that are looked at to find them.
const MOST_HISTORIES: usize = 20_000;

/// A finished run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FinishedRun {
    pub(crate) seconds: f64,
    pub(crate) exact: bool,
    pub(crate) comparator: String,
    /// The learner's, at its last episode.
    pub(crate) parameters: Point,
    /// Which of them are only the last values of a schedule.
    #[serde(default)]
    pub(crate) scheduled: Vec<String>,
    pub(crate) warnings: Vec<String>,
    /// Episodes, with the regret after each.
    pub(crate) curve: Vec<(u64, f64)>,
    /// The dynamic regret and the total loss at the same episodes. Release 1 kept neither. An empty
    /// list stands for the regret itself, which the dynamic regret is in a world that never changes.
    #[serde(default)]
    dynamic_regrets: Option<Vec<f64>>,
    #[serde(default)]
    pub(crate) losses: Option<Vec<f64>>,
    /// How often the world changed, and the episodes of the first changes.
    #[serde(default)]
    pub(crate) changes: (u64, Vec<u64>),
    /// Whether the feedback was duels.
    #[serde(default)]
    pub(crate) duels: Option<bool>,
    /// Only the first seed keeps it.
    pub(crate) policy: Option<FinalPolicy>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FinalPolicy {
    pub(crate) rows: Vec<PolicyRow>,
    /// Whether there were more.
    pub(crate) cut: bool,
}

/// The action that a learner ended up preferring in one state, or after one history.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PolicyRow {
    pub(crate) step: usize,
    pub(crate) state: String,
    pub(crate) action: String,
    pub(crate) probability: Option<f64>,
}

/// What a run is scored by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Score {
    Regret,
    Dynamic,
    Loss,
}

impl Score {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Regret => "regret",
            Self::Dynamic => "dynamic regret",
            Self::Loss => "loss",
        }
    }
}

impl FinishedRun {
    pub(crate) fn new(run: &Run, with_policy: bool) -> Self {
        Self {
            seconds: run.elapsed().as_secs_f64(),
            exact: run.is_exact(),
            comparator: if run.comparator() == Comparator::Markov {
                "markov"
            } else {
                "history-dependent"
            }
            .to_owned(),
            parameters: to_point(&run.agent().parameters()),
            scheduled: run.agent().scheduled(),
            warnings: run.agent().warnings(),
            curve: run.curve().to_vec(),
            dynamic_regrets: run
                .dynamic_curve()
                .map(|curve| if curve == run.curve() { Vec::new() } else { values(curve) }),
            losses: run.loss_curve().map(values),
            changes: (run.changes().0, run.changes().1.to_vec()),
            duels: Some(run.agent().setting().arms().is_some()),
            policy: with_policy.then(|| final_policy(run)),
        }
    }

    /// Checks a record that may have come from a file.
    pub(crate) fn check(&self, episodes: u64) -> Result<()> {
        let rising = self.curve.is_sorted_by(|a, b| a.0 < b.0)
            && self.curve.first().is_some_and(|point| point.0 > 0);
        ensure!(
            rising && self.curve.last().is_some_and(|point| point.0 == episodes),
            "its curve doesn't run to episode {episodes}"
        );
        let mut others =
            self.dynamic_regrets.iter().filter(|own| !own.is_empty()).chain(&self.losses);
        ensure!(others.all(|other| other.len() == self.curve.len()), "its curves differ in length");
        Ok(())
    }

    /// The curve of `score`, if it was kept.
    pub(crate) fn values(&self, score: Score) -> Option<Vec<f64>> {
        match score {
            Score::Regret => Some(values(&self.curve)),
            Score::Dynamic if self.dynamic_regrets.as_ref().is_some_and(Vec::is_empty) => {
                self.values(Score::Regret)
            }
            Score::Dynamic => self.dynamic_regrets.clone(),
            Score::Loss => self.losses.clone(),
        }
    }

    pub(crate) fn regret(&self) -> f64 {
        self.curve.last().map_or(0.0, |point| point.1)
    }
}

fn values(curve: &[(u64, f64)]) -> Vec<f64> {
    curve.iter().map(|point| point.1).collect()
}

fn final_policy(run: &Run) -> FinalPolicy {
    let (agent, layout) = (run.agent(), run.agent().setting().layout());
    let row = |name: String, state: State, action: Action, probability: Option<f64>| PolicyRow {
        step: layout.layer_of(state),
        state: name,
        action: layout.action_name(state, action),
        probability,
    };
    let mut rows: Vec<PolicyRow> = match agent.behaviour() {
        // The stored histories in which the policy's own likeliest action was always played.
        Behaviour::History(policy) => {
            let likeliest = |node| mdp_core::support::arg_max(policy.probabilities(node));
            let ancestors = |node| {
                std::iter::successors(policy.parent(node), |&(parent, _)| policy.parent(parent))
            };
            let followed = |&node: &usize| {
                ancestors(node)
                    .all(|(parent, slot)| slot == policy.slots(parent).start + likeliest(parent))
            };
            let describe = |node: usize| {
                let mut states: Vec<String> = std::iter::once(node)
                    .chain(ancestors(node).map(|(parent, _)| parent))
                    .map(|node| layout.state_name(policy.state(node)))
                    .collect();
                states.reverse();
                row(
                    states.join(" → "),
                    policy.state(node),
                    Action::new(likeliest(node)),
                    Some(policy.probabilities(node)[likeliest(node)]),
                )
            };
            let nodes = (0..policy.stored().min(MOST_HISTORIES))
                .filter(|&node| policy.slots(node).len() > 1)
                .filter(followed);
            nodes.take(MOST_POLICY_ROWS + 1).map(describe).collect()
        }
        behaviour => {
            let probability = |state, action: Action| match behaviour {
                Behaviour::Markov(policy) | Behaviour::Detours { policy, .. } => {
                    policy.at(state).get(action.index()).copied()
                }
                _ => None,
            };
            let describe = |state| {
                agent.best_action(state).map(|action| {
                    row(layout.state_name(state), state, action, probability(state, action))
                })
            };
            layout
                .states()
                .filter(|&state| layout.action_count(state) > 1)
                .filter_map(describe)
                .take(MOST_POLICY_ROWS + 1)
                .collect()
        }
    };
    rows.sort_by(|a, b| {
        a.step.cmp(&b.step).then_with(|| mdp_core::support::natural_order(&a.state, &b.state))
    });
    let cut = rows.len() > MOST_POLICY_ROWS;
    rows.truncate(MOST_POLICY_ROWS);
    FinalPolicy { rows, cut }
}
