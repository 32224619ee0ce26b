//! What the learners of `adversarial-dynamics` achieve, and where they stop.

use adversarial_dynamics::{ad_ftrl, ad_md, learners, open_loop_exp3, ucbvi};
use advmdp_tests::trajectories::{history_policy, play};
use approx::assert_abs_diff_eq;
use lower_bounds::{hard_dynamics, hard_loss, history_example};
use mdp_core::{
    Agent, Behaviour, Environment, Episode, ErrorKind, Feedback, Layout, LearnerKind, Options,
    Result, Run, Setting, Simulator, State, TableBuilder, Unrolled, World, Worlds, uniform,
};

fn regret(
    environment: impl Environment + 'static,
    kind: &LearnerKind,
    episodes: u64,
) -> Result<f64> {
    let mut run = Run::new(Box::new(environment), kind, &Options::new(), episodes, 0)?;
    let regret = run.complete()?;
    assert!(run.is_exact());
    Ok(regret)
}

#[test]
fn only_a_history_dependent_learner_learns_the_example() -> Result<()> {
    let share = |kind| Result::<f64>::Ok(regret(history_example()?, &kind, 100_000)? / 1e5);
    assert!(share(ad_ftrl())? < 0.03 && share(ad_md())? < 0.03);
    assert!(share(ucbvi())? > 0.3);
    // It does find the best sequence, which loses 2/5.
    assert!((0.3..0.42).contains(&share(open_loop_exp3())?));
    Ok(())
}

#[test]
fn practical_tuning_learns_hard_dynamics() -> Result<()> {
    let regret = |kind| regret(hard_dynamics(3, 4, 4, 0.25, 0)?, &kind, 1_000_000);
    let guessing = regret(uniform())?;
    assert_abs_diff_eq!(guessing, 250_000.0 * 63.0 / 64.0, epsilon = 1e-6);
    assert!(regret(ad_ftrl())? <= 0.3 * guessing);
    Ok(())
}

#[test]
fn it_learns_without_knowing_the_number_of_episodes() -> Result<()> {
    let instance = hard_dynamics(2, 3, 3, 0.25, 0)?;
    let late_loss = |kind| {
        let mut agent = Agent::new(&kind, instance.setting(), &Options::new(), 0)?;
        let (mut simulator, mut loss) = (Simulator::new(Box::new(instance.clone()), 0), 0.0);
        for number in 0..100_000 {
            let episode = play(&mut agent, &mut simulator)?;
            loss += episode.steps()[1].outcome().filter(|_| number >= 80_000).unwrap_or(0.0);
            agent.finish(&episode)?;
        }
        Result::<f64>::Ok(loss / 20_000.0)
    };
    assert!(late_loss(ad_ftrl())? < 0.28 && late_loss(ad_md())? < 0.3);
    assert!(late_loss(uniform())? > 0.45);
    Ok(())
}

#[test]
fn huge_trees_stay_finite_and_say_that_the_guarantee_is_empty() -> Result<()> {
    for (horizon, episodes) in [(50, 500), (700, 10)] {
        for tuning in ["practical", "theory"] {
            let (instance, options) =
                (hard_dynamics(horizon, 100, 4, 0.25, 0)?, Options::new().with("tuning", tuning));
            let mut run = Run::new(Box::new(instance), &ad_ftrl(), &options, episodes, 0)?;
            assert_abs_diff_eq!(run.complete()?, 0.25 * episodes as f64, epsilon = 1e-9);
            assert!(run.is_exact() && run.agent().warnings()[0].contains("the guarantee is empty"));
            assert_eq!(run.agent().warnings().len(), 1 + usize::from(tuning == "theory"));
            assert!(
                (1..=horizon * episodes as usize).contains(&history_policy(run.agent()).stored())
            );
        }
    }
    let covered =
        Run::new(Box::new(hard_dynamics(3, 4, 4, 0.25, 0)?), &ad_ftrl(), &Options::new(), 4096, 0)?;
    assert!(covered.agent().warnings().is_empty());
    Ok(())
}

#[test]
fn theory_tuning_is_the_theorems() -> Result<()> {
    let (instance, options) =
        (hard_dynamics(2, 8, 2, 0.25, 0)?, Options::new().with("tuning", "theory"));
    let parameters =
        Run::new(Box::new(instance), &ad_ftrl(), &options, 10_000, 0)?.agent().parameters();
    for (name, value) in [
        ("learning_rate", 0.04 * libm::log(16.0)),
        ("implicit_exploration", 1.0 / 3200.0),
        ("floor", 1e-4),
    ] {
        assert_abs_diff_eq!(parameters.number(name).expect("a number"), value, epsilon = 1e-15);
    }
    assert_eq!(parameters.text("backup"), Some("mean"));
    Ok(())
}

#[test]
fn the_limit_on_histories_is_an_error_that_changes_nothing() -> Result<()> {
    for kind in [ad_ftrl(), open_loop_exp3()] {
        let instance = hard_dynamics(10, 5, 4, 0.25, 0)?;
        let mut agent =
            Agent::new(&kind, instance.setting(), &Options::new().with("max_histories", 35), 0)?;
        let mut simulator = Simulator::new(Box::new(instance), 0);
        let refused = (0..100).find_map(|_| {
            let episode = play(&mut agent, &mut simulator).ok()?;
            let before = agent.to_bytes(&[]).ok()?;
            agent.finish(&episode).err().map(|error| (error, before))
        });
        let (error, before) = refused.expect("the limit is reached");
        assert!(
            error.kind() == ErrorKind::Limit && error.to_string().contains("`max_histories` is 35")
        );
        assert_eq!(agent.to_bytes(&[])?, before);
        assert_eq!(agent.abandon_before(u64::MAX)?, 1);
    }
    Ok(())
}

#[test]
fn open_loop_exp3_is_exp3_over_the_sequences() -> Result<()> {
    let worlds = hard_loss(3, 2, 3, 0.25, 0)?;
    let options = Options::new().with("learning_rate", 0.02).with("implicit_exploration", 0.01);
    let mut agent = Agent::new(&open_loop_exp3(), worlds.setting(), &options, 0)?;
    let (mut simulator, mut weights) = (Simulator::new(Box::new(worlds), 0), [1.0 / 27.0; 27]);
    for _ in 0..300 {
        let episode = play(&mut agent, &mut simulator)?;
        let arm = episode.steps().iter().fold(0, |arm, step| 3 * arm + step.action().index());
        let loss: f64 = episode.steps().iter().filter_map(|step| step.outcome()).sum();
        weights[arm] *= libm::exp(-0.02 * loss / (0.01 + weights[arm]));
        let sum: f64 = weights.iter().sum();
        weights = weights.map(|weight| weight / sum);
        agent.finish(&episode)?;
        let Behaviour::Mixture(shown) = agent.behaviour() else {
            panic!("27 sequences can be shown")
        };
        assert_abs_diff_eq!(
            shown.iter().map(|part| part.0).collect::<Vec<_>>()[..],
            weights[..],
            epsilon = 1e-9
        );
        assert!(
            episode
                .steps()
                .iter()
                .all(|step| shown[arm].1.likeliest(step.state()) == step.action())
        );
    }
    let mut many = Run::new(
        Box::new(hard_loss(40, 2, 3, 0.25, 0)?),
        &open_loop_exp3(),
        &Options::new(),
        100,
        0,
    )?;
    assert!(many.complete()? > 0.0 && !many.is_exact() && many.agent().warnings().len() == 1);
    Ok(())
}

/// A slippery corridor that pays once, at its far end. Resting is safe, and jumping ends the episode.
fn corridor() -> Result<World> {
    let mut table = TableBuilder::new();
    for cell in 0..6_usize {
        let [back, here, on] =
            [cell.saturating_sub(1), cell, cell + 1].map(|cell| cell.to_string());
        table.add(&here, "jump", None, 1.0, 0.0)?.add(&here, "rest", Some(&back), 1.0, 0.0)?;
        table.add(&here, "walk", Some(&on), 0.6, if cell == 5 { -1.0 } else { 0.0 })?;
        table.add(&here, "walk", Some(&here), 0.35, 0.0)?.add(&here, "walk", None, 0.05, 0.0)?;
    }
    Ok(Unrolled::new(&[table.build()?], &[("0", 1.0)], 15)?.worlds()?.remove(0))
}

#[test]
fn ucbvi_finds_a_sparse_reward_by_its_bonus() -> Result<()> {
    let mean = corridor()?;
    for world in [World::bernoulli(mean.mdp(), mean.losses().to_vec())?, mean] {
        let worlds = Worlds::fixed(world)?;
        let guessing = regret(worlds.clone(), &uniform(), 30_000)?;
        assert!(regret(worlds.clone(), &ucbvi(), 30_000)? < 0.1 * guessing);
    }
    let noisy = |bonus_scale: f64| {
        let options = Options::new().with("bonus_scale", bonus_scale);
        Run::new(Box::new(hard_loss(4, 4, 5, 0.25, 0)?), &ucbvi(), &options, 30_000, 0)?.complete()
    };
    assert!(noisy(0.3)? < 0.1 * noisy(0.0)?);
    Ok(())
}

/// Every learner must seldom take the first of two opening actions, which loses 1 where the second
/// loses nothing. `go_on` plays the rest of an episode, given the opening action.
fn assert_opening_is_learned(
    layout: &Layout,
    go_on: impl Fn(&mut Agent, &mut Episode, usize) -> Result<()>,
) -> Result<()> {
    const SEEDS: usize = 32;
    let setting = Setting::unknown_transitions(layout, Feedback::Losses)?;
    for kind in learners() {
        let mut losses = 0;
        for seed in 0..SEEDS {
            let mut agent = Agent::new(&kind, &setting, &Options::new(), seed as u64)?;
            for _ in 0..1000 {
                let mut episode = agent.begin()?;
                let first = agent.act(&mut episode, State::new(0))?.index();
                go_on(&mut agent, &mut episode, first)?;
                agent.finish(&episode)?;
                losses += 1 - first;
            }
        }
        assert!(losses < 100 * SEEDS, "{kind:?} lost {} on average", losses / SEEDS);
    }
    Ok(())
}

#[test]
fn the_last_outcome_alone_is_enough_to_learn_from() -> Result<()> {
    // The first action decides the second state, and only the second of those is free.
    let layout = Layout::new(&[vec![2], vec![1, 1]], &[1.0])?;
    assert_opening_is_learned(&layout, |agent, episode, first| {
        agent.act(episode, State::new(1 + first))?;
        episode.record(1, Some((1 - first) as f64))
    })
}

#[test]
fn a_loss_counts_even_if_its_episodes_are_always_cut_short() -> Result<()> {
    // The first action loses 1, and nothing is ever seen after it.
    let layout = Layout::new(&[vec![2], vec![1]], &[1.0])?;
    assert_opening_is_learned(&layout, |agent, episode, first| {
        episode.record(0, Some((1 - first) as f64))?;
        if first == 1 {
            agent.act(episode, State::new(1))?;
            episode.record(1, Some(0.0))?;
        }
        Ok(())
    })
}
