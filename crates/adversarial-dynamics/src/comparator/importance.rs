//! The value of one policy, from the episodes of another.

use mdp_core::math::{check_unit, mean};
use mdp_core::{Behaviour, Episode, Error, Layout, Policy, Result, Step, ensure};

/// What [`estimate_value`] found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ValueEstimate {
    /// The policy's expected total loss in an episode, as a mean over the worlds that were logged.
    pub value: f64,
    /// The standard error of `value`, or `None` for one episode.
    pub standard_error: Option<f64>,
    /// (Σw)² / Σw² over the importance weights w: about how many of the policy's own episodes the
    /// log amounts to. Where it is small, trust neither of the other two.
    pub effective_episodes: f64,
}

/// Estimates what `target` would have lost in the logged `episodes`, by importance sampling over
/// trajectories (Lemma 3.1 of *Minimax Optimal Adversarial Reinforcement Learning*):
///
/// ```math
/// \hat V(\pi) = \frac{1}{T} \sum_t \ell_t \prod_k \frac{\pi(a_t^k \mid h_t^k)}{\pi_t(a_t^k \mid h_t^k)}
/// ```
///
/// It needs no transitions, and they may have changed in any way. It is unbiased if the logging
/// learner gave some chance to everything that `target` plays, as a `floor` ensures and `ucbvi`
/// does not. `target` is a Markov policy, a mixture of them or a history-dependent policy, and each
/// episode must have all its steps, with numeric losses.
pub fn estimate_value(target: Behaviour<'_>, episodes: &[Episode]) -> Result<ValueEstimate> {
    ensure!(!episodes.is_empty(), "there are no episodes; an estimate needs at least 1");
    let weigh = |episode: &Episode| {
        ensure!(
            !episode.is_of_duels(),
            "episode {} is of duels, whose outcomes are not losses",
            episode.number()
        );
        let steps = episode.steps();
        weight(target, steps)
            .and_then(|weight| Ok((weight, weight * total_loss(steps)?)))
            .map_err(|error| error.at(format_args!("episode {}", episode.number())))
    };
    let (weights, terms): (Vec<f64>, Vec<f64>) =
        episodes.iter().map(weigh).collect::<Result<_>>()?;
    let (value, count) = (mean(&terms), terms.len() as f64);
    let spread: f64 = terms.iter().map(|term| (term - value) * (term - value)).sum();
    let (sum, squares) =
        weights.iter().fold((0.0, 0.0), |(sum, squares), w| (sum + w, squares + w * w));
    ensure!(
        f64::is_finite(spread + sum * sum),
        Numerical,
        "the importance weights overflow: the policy is too unlike the one that was logged"
    );
    Ok(ValueEstimate {
        value,
        standard_error: (count > 1.0).then(|| (spread / (count - 1.0) / count).sqrt()),
        effective_episodes: if squares > 0.0 { sum * sum / squares } else { 0.0 },
    })
}

fn total_loss(steps: &[Step]) -> Result<f64> {
    let loss = |(layer, step): (usize, &Step)| {
        let missing =
            || Error::invalid(format!("step {layer} has no outcome; the estimate needs them all"));
        let loss = step.outcome().ok_or_else(missing)?;
        check_unit("outcome", loss).map(|()| loss)
    };
    steps.iter().enumerate().map(loss).sum()
}

/// The chance that `target` plays the actions of `steps`, over the chance that they had.
fn weight(target: Behaviour<'_>, steps: &[Step]) -> Result<f64> {
    let markov = |policy: &Policy| {
        check_steps(policy.layout(), steps)?;
        let ratio =
            |step: &Step| policy.at(step.state())[step.action().index()] / step.probability();
        Ok::<f64, Error>(steps.iter().map(ratio).product())
    };
    match target {
        Behaviour::Markov(policy) => markov(policy),
        Behaviour::Mixture(parts) => {
            mdp_core::math::check_distribution(
                &parts.iter().map(|part| part.0).collect::<Vec<_>>(),
            )
            .map_err(|error| error.at("the mixture"))?;
            parts.iter().map(|(share, policy)| Ok(share * markov(policy)?)).sum()
        }
        Behaviour::History(policy) => {
            check_steps(policy.layout(), steps)?;
            let mut via = Some(None);
            let ratio = |step: &Step| {
                let node = via.and_then(|via| policy.child(via, step.state()));
                via = node.map(|node| Some((node, step.action())));
                let uniform = 1.0 / policy.layout().action_count(step.state()) as f64;
                node.map_or(uniform, |node| policy.probabilities(node)[step.action().index()])
                    / step.probability()
            };
            Ok(steps.iter().map(ratio).product())
        }
        _ => Err(Error::invalid(
            "this behaviour can't be valued; give a Markov policy, a mixture or a history-dependent policy",
        )),
    }
}

fn check_steps(layout: &Layout, steps: &[Step]) -> Result<()> {
    let (made, horizon) = (steps.len(), layout.horizon());
    ensure!(made == horizon, "it has {made} steps, but the policy's horizon is {horizon}");
    for (layer, step) in steps.iter().enumerate() {
        let (state, action, chance) = (step.state(), step.action(), step.probability());
        ensure!(
            layout.layer_range(layer).contains(&state.index())
                && layout.pair(state, action).is_some(),
            "step {layer} has state {} and action {}, which the policy's layer doesn't have",
            state.index(),
            action.index()
        );
        ensure!(
            chance > 0.0 && chance <= 1.0 + 1e-9,
            "step {layer} has probability {chance}; it must be above 0 and at most 1"
        );
    }
    Ok(())
}
