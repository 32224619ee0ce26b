//! The runner's exact regret, against what really happened.

use mdp_core::{Agent, LearnerKind, Options, Run, Simulator};

use crate::cases::{Case, SampledLoss, cases};

const EPISODES: u64 = 20_000;

fn sampled_loss(case: &Case) -> SampledLoss {
    let mut simulator = Simulator::new(case.instance(), 2);
    let setting = simulator.setting().clone().with_episodes(EPISODES).unwrap();
    let mut agent = Agent::new(&case.kind, &setting, &case.options, 2).unwrap();
    let (mut total, mut squares) = (0.0, 0.0);
    for _ in 0..EPISODES {
        let (mut episode, mut state, mut loss) =
            (agent.begin().unwrap(), simulator.reset().unwrap(), 0.0);
        for step in 0..setting.layout().horizon() {
            let draw = simulator.step(agent.act(&mut episode, state).unwrap()).unwrap();
            if !setting.layout().is_ended(state) {
                episode.record(step, Some(draw.outcome)).unwrap();
            }
            (state, loss) = (draw.next, loss + draw.loss);
        }
        agent.finish(&episode).unwrap();
        (total, squares) = (total + loss, squares + loss * loss);
    }
    SampledLoss { total, deviation: (squares - total * total / EPISODES as f64).max(0.0).sqrt() }
}

/// Whether the exact loss of a learner agrees with what the case's own learner was seen to lose. There is
/// no answer in an environment that reacts to the learner.
fn agrees(case: &Case, kind: &LearnerKind, options: &Options) -> Option<bool> {
    let environment = case.instance();
    let best = environment.best_loss(EPISODES).unwrap()?;
    // Playing every episode gives it the same draws as the sampled run.
    let mut run =
        Run::new(case.instance(), kind, options, EPISODES, 2).unwrap().without_fast_forward();
    let exact = run.complete().unwrap() / environment.units().span() + best;
    assert!(run.is_exact(), "{case}");
    let sampled = case.sampled_loss.get_or_init(|| sampled_loss(case));
    Some((exact - sampled.total).abs() <= 4.0 * sampled.deviation + 1e-6)
}

pub(crate) fn exact_regret_agrees_with_sampled_losses(case: &Case) {
    assert_ne!(agrees(case, &case.kind, &case.options), Some(false), "{case}");
}

pub(crate) fn the_wrong_score_mostly_disagrees() {
    let uniform = mdp_core::uniform();
    let answers =
        Vec::from_iter(cases().iter().filter_map(|case| agrees(case, &uniform, &Options::new())));
    let told_apart = answers.iter().filter(|&&agrees| !agrees).count();
    assert!(2 * told_apart > answers.len(), "only {told_apart} of {}", answers.len());
}
