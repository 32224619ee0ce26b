//! The comparators, the scoring of history-dependent policies and the importance-sampling
//! estimator, against enumeration.

use adversarial_dynamics::{
    ChangingWorlds, ad_ftrl, ad_md, best_history_policy, best_markov_policy, estimate_value,
    open_loop_exp3,
};
use advmdp_tests::trajectories::{WholeTree, history_policy, play, ragged_layout, random_world};
use approx::assert_abs_diff_eq;
use mdp_core::{
    Action, Agent, Behaviour, Comparator, Environment, ErrorKind, HistoryPolicy, Layout, Mdp,
    Options, Policy, Random, Result, Run, Schedule, Simulator, State, Stream, World, Worlds,
};

fn worlds(layout: &Layout, weights: &[f64], seed: u64) -> Result<Vec<(f64, World)>> {
    let mut random = Random::new(seed, Stream::Environment);
    weights.iter().map(|&weight| Ok((weight, random_world(layout, &mut random)?))).collect()
}

fn changing(weighted: &[(f64, World)], schedule: Schedule) -> Result<ChangingWorlds> {
    ChangingWorlds::new(Worlds::new(weighted.to_vec(), schedule)?)
}

/// The weighted sum of the values of `policy`, trajectory by trajectory.
fn total(tree: &WholeTree, weighted: &[(f64, World)], policy: &HistoryPolicy) -> f64 {
    let products = tree.products(policy);
    let value = |world| tree.losses(world).iter().zip(&products).map(|(a, b)| a * b).sum::<f64>();
    weighted.iter().map(|(weight, world)| weight * value(world)).sum()
}

#[test]
fn the_history_comparator_is_the_least_of_all_deterministic_policies() -> Result<()> {
    let layout = Layout::new(&[vec![2], vec![2, 1], vec![2, 2]], &[1.0])?;
    let tree = WholeTree::new(&layout);
    let histories: Vec<_> = tree
        .sequences
        .iter()
        .filter_map(|sequence| sequence.pairs.split_last().filter(|(last, _)| last.1.index() == 1))
        .collect();
    assert_eq!(histories.len(), 15);
    let mut gains = 0;
    for seed in 0..4 {
        let weighted = worlds(&layout, &[0.5, 0.3, 0.2], seed)?;
        let mut losses = vec![0.0; tree.sequences.len()];
        for (weight, world) in &weighted {
            losses.iter_mut().zip(tree.losses(world)).for_each(|(sum, loss)| *sum += weight * loss);
        }
        let (mut policy, mut least) = (HistoryPolicy::uniform(&layout), f64::INFINITY);
        for choices in 0..1 << histories.len() {
            for (bit, &(&(state, _), history)) in histories.iter().enumerate() {
                policy.set(history, state, &[[1.0, 0.0], [0.0, 1.0]][choices >> bit & 1])?;
            }
            least = least.min(tree.products(&policy).iter().zip(&losses).map(|(a, b)| a * b).sum());
        }
        let best = best_history_policy(&weighted)?;
        assert_abs_diff_eq!(best.value, least, epsilon = 1e-12);
        assert_abs_diff_eq!(total(&tree, &weighted, &best.policy), least, epsilon = 1e-12);
        gains += usize::from(least < best_markov_policy(&weighted)?.value - 1e-3);
    }
    assert!(gains > 0, "no case needs the history");
    Ok(())
}

#[test]
fn the_markov_comparator_is_the_least_of_all_deterministic_policies() -> Result<()> {
    for seed in 0..10 {
        let layout = ragged_layout(&mut Random::new(seed, Stream::Instance))?;
        let weighted = worlds(&layout, &[0.75, 0.0, 0.25], seed)?;
        let value = |policy: &Policy| -> Result<f64> {
            weighted
                .iter()
                .map(|(weight, world)| Ok(weight * world.mdp().value(policy, world.losses())?))
                .sum()
        };
        let mut least = f64::INFINITY;
        for mut number in 0..layout.states().map(|state| layout.action_count(state)).product() {
            let policy = Policy::deterministic(&layout, |state| {
                let action = number % layout.action_count(state);
                number /= layout.action_count(state);
                Action::new(action)
            })?;
            least = least.min(value(&policy)?);
        }
        let best = best_markov_policy(&weighted)?;
        assert_abs_diff_eq!(best.value, least, epsilon = 1e-12);
        assert_abs_diff_eq!(value(&best.policy)?, least, epsilon = 1e-12);
    }
    Ok(())
}

/// A walk on two states, which stays with the given chance after action 0 and ½ after action 1.
fn walk(layout: &Layout, stay: f64) -> Result<World> {
    let mdp = Mdp::new(layout, |state, action| {
        let (here, stay) = ((state.index() + 1) % 2, [stay, 0.5][action.index()]);
        vec![(here, stay), (1 - here, 1.0 - stay)]
    })?;
    World::new(&mdp, (0..layout.pair_count()).map(|pair| [0.6, 0.5, 0.1, 0.3][pair % 4]).collect())
}

#[test]
fn merging_reaches_horizons_that_no_list_of_histories_could() -> Result<()> {
    let layout = Layout::grid(60, 2, 2)?;
    let weighted = [(1.0, walk(&layout, 0.9)?), (1.0, walk(&layout, 0.02)?)];
    let best = changing(&weighted, Schedule::Cycle)?.best_loss(2)?.expect("a comparator");
    let told: f64 = weighted
        .iter()
        .map(|(_, world)| Ok(world.mdp().optimum(world.losses())?.value))
        .sum::<Result<f64>>()?;
    // Not being told the world costs something, but only while it is being found out.
    assert!(told + 0.01 < best && best < told + 1.0, "{best} against {told}");
    let alone = changing(&weighted, Schedule::Cycle)?.best_loss(1)?.expect("a comparator");
    let first = &weighted[0].1;
    assert_abs_diff_eq!(alone, first.mdp().optimum(first.losses())?.value, epsilon = 1e-10);
    Ok(())
}

#[test]
fn comparators_that_are_too_large_leave_the_other_scores_and_give_their_size() -> Result<()> {
    let weighted = worlds(&Layout::grid(30, 2, 4)?, &[1.0; 50], 0)?;
    let environment = Box::new(changing(&weighted, Schedule::Random)?);
    let mut run = Run::new(environment, &ad_ftrl(), &Options::new(), 10, 0)?;
    let error = run.complete().expect_err("too large");
    assert!(run.is_complete() && run.curve(mdp_core::Score::Regret).is_none());
    assert_eq!(run.curve(mdp_core::Score::Loss).map(<[_]>::len), Some(10));
    assert_eq!(run.comparator(), Comparator::None);
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().contains("about 10^26 histories"), "{error}");
    assert_eq!(best_markov_policy(&weighted).expect_err("too large").kind(), ErrorKind::Limit);
    Ok(())
}

#[test]
fn worlds_that_share_their_transitions_keep_the_markov_comparator() -> Result<()> {
    let mut random = Random::new(0, Stream::Instance);
    let mdp = Mdp::random(&Layout::grid(8, 5, 3)?, 3, &mut random)?;
    let worlds = adversarial_dynamics::random_loss(&mdp, 3, 900, &mut random)?;
    let environment = ChangingWorlds::new(worlds.clone())?;
    assert_eq!(environment.comparator(), Comparator::Markov);
    let weighted: Vec<_> =
        worlds.counts(450).into_iter().zip(worlds.worlds().iter().cloned()).collect();
    let best = environment.best_loss(450)?.expect("a comparator");
    assert_abs_diff_eq!(best, 450.0 * best_history_policy(&weighted)?.value, epsilon = 1e-8);
    assert_abs_diff_eq!(best, 450.0 * best_markov_policy(&weighted)?.value, epsilon = 1e-8);
    Ok(())
}

#[test]
fn regret_is_what_enumerating_every_trajectory_gives() -> Result<()> {
    // The long turns outlast the edits that a policy remembers, and the short ones don't.
    let schedules = [
        (Schedule::Random, [1.0, 2.0, 3.0]),
        (Schedule::Cycle, [1.0, 2.0, 3.0]),
        (Schedule::Cycle, [2.0, 1500.0, 3.0]),
        (Schedule::Phases { episodes: 3100 }, [1.0, 2.0, 3.0]),
    ];
    let layers = [[vec![2, 1], vec![3, 1, 2], vec![2, 3]], [vec![1, 1], vec![1, 2], vec![1, 2]]];
    let cases = layers.iter().flat_map(|layers| schedules.map(|schedule| (layers, schedule)));
    for (seed, (layers, (schedule, weights))) in (0..).zip(cases) {
        let layout = Layout::new(layers, &[0.7, 0.3])?;
        let (tree, weighted) = (WholeTree::new(&layout), worlds(&layout, &weights, seed)?);
        let (environment, kind) =
            (changing(&weighted, schedule)?, [ad_ftrl(), ad_md()][seed as usize % 2].clone());
        let counted = |from: u64, to: u64| -> Vec<(f64, World)> {
            let [from, to] = [from, to].map(|episodes| environment.worlds().counts(episodes));
            weighted
                .iter()
                .enumerate()
                .map(|(index, (_, world))| (to[index] - from[index], world.clone()))
                .collect()
        };
        let new = || {
            Run::new(
                Box::new(environment.clone()),
                &kind,
                &Options::new().with("floor", 0.02),
                3100,
                seed,
            )
        };
        let (mut run, mut loss) = (new()?, 0.0);
        for episode in 0..3100 {
            loss += total(&tree, &counted(episode, episode + 1), history_policy(run.agent()));
            run.advance(1)?;
            if episode % 500 == 7 {
                run = new()?.restore(&run.save()?.expect("a checkpoint"))?;
            }
        }
        let best = 3100.0 * best_history_policy(&counted(0, 3100))?.value;
        assert!(run.is_exact() && run.comparator() == Comparator::HistoryDependent);
        assert_abs_diff_eq!(run.complete()?, loss - best, epsilon = 1e-8);
        assert_eq!(run.complete()?.to_bits(), new()?.complete()?.to_bits());
    }
    Ok(())
}

#[test]
fn the_loss_is_exact_with_more_laws_than_are_kept() -> Result<()> {
    // The policy has one history, so the values of these laws are forgotten again and again.
    let layout = Layout::grid(1, 1, 3)?;
    let weighted = worlds(&layout, &[1.0; 40], 0)?;
    let environment = changing(&weighted, Schedule::Cycle)?;
    let new = || Run::new(Box::new(environment.clone()), &ad_ftrl(), &Options::new(), 200, 0);
    let (tree, mut run, mut loss) = (WholeTree::new(&layout), new()?, 0.0);
    for episode in 0..200 {
        loss += total(&tree, &weighted[episode % 40..][..1], history_policy(run.agent()));
        run.advance(1)?;
        run = new()?.restore(&run.save()?.expect("a checkpoint"))?;
    }
    let best = 200.0 * best_history_policy(&weighted)?.value;
    assert_abs_diff_eq!(run.complete()?, loss - best, epsilon = 1e-10);
    assert_eq!(run.complete()?.to_bits(), new()?.complete()?.to_bits());
    Ok(())
}

#[test]
fn logged_episodes_value_other_policies() -> Result<()> {
    let layout = Layout::new(&[vec![2, 3], vec![3, 2], vec![2, 2]], &[0.7, 0.3])?;
    let (tree, weighted) = (WholeTree::new(&layout), worlds(&layout, &[0.5, 0.5], 1)?);
    let (history, markov) = (best_history_policy(&weighted)?, best_markov_policy(&weighted)?);
    let uniform = Policy::uniform(&layout);
    let guessing = total(&tree, &weighted, &HistoryPolicy::uniform(&layout));
    let halves = [(0.5, uniform), (0.5, markov.policy.clone())];
    let loggers = [
        (ad_ftrl(), Options::new().with("floor", 0.2)),
        (open_loop_exp3(), Options::new().with("learning_rate", 1e-4)),
    ];
    for (kind, options) in loggers {
        let environment = changing(&weighted, Schedule::Random)?;
        let mut agent = Agent::new(&kind, environment.setting(), &options, 0)?;
        let (mut simulator, mut log) = (Simulator::new(Box::new(environment), 0), Vec::new());
        for _ in 0..50_000 {
            log.push(play(&mut agent, &mut simulator)?);
            agent.finish(&log[log.len() - 1])?;
        }
        for (target, truth) in [
            (Behaviour::History(&history.policy), history.value),
            (Behaviour::Markov(&markov.policy), markov.value),
            (Behaviour::Mixture(&halves), (guessing + markov.value) / 2.0),
        ] {
            let estimate = estimate_value(target, &log)?;
            let margin = 4.0 * estimate.standard_error.expect("many episodes");
            assert!((estimate.value - truth).abs() < margin, "{estimate:?} against {truth}");
            assert!(
                (estimate.value - guessing).abs() > margin,
                "{estimate:?} can't tell it from {guessing}"
            );
        }
        let mut short = agent.begin()?;
        agent.act(&mut short, State::new(0))?;
        assert!(estimate_value(Behaviour::Markov(&markov.policy), &[short]).is_err());
        assert!(estimate_value(Behaviour::Hidden, &log).is_err());
    }
    Ok(())
}

#[test]
fn a_run_can_be_held_against_markov_policies_where_the_transitions_change() -> Result<()> {
    let weighted = worlds(&Layout::grid(3, 2, 2)?, &[1.0, 2.0], 3)?;
    let start = |comparator| {
        let environment = Box::new(changing(&weighted, Schedule::Random)?);
        Run::against(comparator, environment, &mdp_core::uniform(), &Options::new(), 100, 0)
    };
    let mut run = start(Some(Comparator::Markov))?;
    let regret = run.complete()?;
    let loss = run.curve(mdp_core::Score::Loss).and_then(<[_]>::last).expect("a loss").1;
    assert_abs_diff_eq!(
        loss - regret,
        100.0 * best_markov_policy(&weighted)?.value,
        epsilon = 1e-9
    );
    assert_eq!(run.comparator(), Comparator::Markov);
    // The best policy for this mixture of transitions has not been found.
    assert!(run.curve(mdp_core::Score::DynamicRegret).is_none());
    assert!(start(None)?.restore(&run.save()?.expect("a checkpoint")).is_err());
    Ok(())
}

#[test]
fn by_default_a_run_takes_the_strongest_comparator_that_fits() -> Result<()> {
    // With one action there are 2^30 histories, and a single Markov policy.
    for (horizon, expected) in [(3, Comparator::HistoryDependent), (30, Comparator::Markov)] {
        let weighted = worlds(&Layout::grid(horizon, 2, 1)?, &[1.0; 50], 0)?;
        let environment = Box::new(changing(&weighted, Schedule::Random)?);
        let mut run = Run::new(environment, &mdp_core::uniform(), &Options::new(), 10, 0)?;
        assert_abs_diff_eq!(run.complete()?, 0.0, epsilon = 1e-9);
        assert_eq!(run.comparator(), expected);
    }
    Ok(())
}
