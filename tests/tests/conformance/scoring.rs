//! The runner's exact regret, against what really happened.

use mdp_core::{Agent, Run, Simulator};

use crate::cases::{Case, cases};

const EPISODES: u64 = 20_000;

/// The total of the mean losses that a live agent met, with its standard deviation's bound.
fn sampled_loss(case: &Case) -> (f64, f64) {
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
    (total, (squares - total * total / EPISODES as f64).max(0.0).sqrt())
}

#[test]
fn exact_regret_agrees_with_the_mean_of_sampled_losses() {
    let (mut told_apart, mut learners) = (0, 0);
    for case in cases() {
        let environment = case.instance();
        let Some(best) = environment.best_loss(EPISODES).unwrap() else { continue };
        let exact_loss = |kind, options| {
            let mut run = Run::new(case.instance(), kind, options, EPISODES, 2).unwrap();
            let regret = run.complete().unwrap();
            assert!(run.is_exact(), "{case}");
            regret / environment.loss_unit() + best
        };
        let (exact, (sampled, deviation)) =
            (exact_loss(&case.kind, &case.options), sampled_loss(&case));
        assert!(
            (exact - sampled).abs() <= 4.0 * deviation + 1e-6,
            "{case}: {exact} against {sampled} ± {deviation}"
        );
        // The same comparison with the wrong behaviour's score must mostly fail.
        learners += 1;
        told_apart += usize::from(
            (exact_loss(&mdp_core::uniform(), &Default::default()) - sampled).abs()
                > 4.0 * deviation,
        );
    }
    assert!(2 * told_apart > learners, "only {told_apart} of {learners}");
}
