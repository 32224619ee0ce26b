//! The steps of `ad-ftrl` and `ad-md`, against conic solves over the whole tree.

use adversarial_dynamics::{ad_ftrl, ad_md};
use advmdp_tests::trajectories::{
    Entropy, WholeTree, history_policy, play, ragged_layout, random_world,
};
use approx::assert_abs_diff_eq;
use mdp_core::{
    Action, Agent, Episode, Feedback, Layout, LearnerKind, Options, Random, Result, Setting,
    Simulator, State, Step, Stream, Worlds,
};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
struct Case {
    states: Vec<usize>,
    actions: Vec<usize>,
    eta: f64,
    gamma: f64,
    floor: f64,
    episodes: Vec<Logged>,
    ftrl: Vec<Answer>,
    mirror_descent: Vec<Answer>,
}

#[derive(Deserialize)]
struct Logged {
    path: Vec<usize>,
    loss: f64,
}

#[derive(Deserialize)]
struct Answer {
    history: Vec<usize>,
    policy: Vec<f64>,
}

fn rates(learning_rate: f64, implicit_exploration: f64, floor: f64, backup: &str) -> Options {
    Options::new()
        .with("learning_rate", learning_rate)
        .with("implicit_exploration", implicit_exploration)
        .with("floor", floor)
        .with("backup", backup)
}

fn agent(kind: &LearnerKind, layout: &Layout, options: &Options) -> Result<Agent> {
    Agent::new(kind, &Setting::unknown_transitions(layout, Feedback::Losses)?, options, 0)
}

/// Positions in the layers that alternate with actions, as pairs. A last state gets action 0.
fn pairs(layout: &Layout, path: &[usize]) -> Vec<(State, Action)> {
    let pair = |(layer, two): (usize, &[usize])| {
        (
            State::new(layout.layer_range(layer).start + two[0]),
            Action::new(*two.get(1).unwrap_or(&0)),
        )
    };
    path.chunks(2).enumerate().map(pair).collect()
}

/// Has `agent` learn from an episode in which it drew these actions.
fn dictate(agent: &mut Agent, pairs: &[(State, Action)], loss: f64) -> Result<()> {
    let mut episode = json!(agent.begin()?);
    let step = |(layer, &(state, action)): (usize, &(State, Action))| {
        let probability = history_policy(agent).at(&pairs[..layer], state)?[action.index()];
        let answer = json!({ "Given": loss / pairs.len() as f64 });
        Ok(
            json!({ "state": state, "action": action, "probability": probability, "note": 0.0, "answer": answer }),
        )
    };
    episode["steps"] = pairs.iter().enumerate().map(step).collect::<Result<_>>()?;
    agent.finish(&serde_json::from_value(episode).expect("an episode"))
}

fn estimate(episode: &Episode, implicit_exploration: f64) -> f64 {
    let loss: f64 = episode.steps().iter().filter_map(Step::outcome).sum();
    loss / (implicit_exploration + episode.steps().iter().map(Step::probability).product::<f64>())
}

/// The seeds whose layout has no choice in its first layer, in its third, or in one of its last states.
const FORCED: [u64; 4] = [102, 103, 104, 105];

fn ragged(seed: u64) -> Result<(Layout, WholeTree, Simulator)> {
    let mut random = Random::new(seed, Stream::Instance);
    let layout = if FORCED.contains(&seed) {
        Layout::new(&[vec![1, 1], vec![2, 1], vec![1], vec![1, 2]], &[0.7, 0.3])?
    } else {
        ragged_layout(&mut random)?
    };
    let worlds = Worlds::fixed(random_world(&layout, &mut random)?)?;
    Ok((layout.clone(), WholeTree::new(&layout), Simulator::new(Box::new(worlds), seed)))
}

/// Clarabel's point is only as accurate as the square root of its objective, so the sharp check is
/// that the agent's policy is feasible and has that objective.
fn assert_solves(agent: &Agent, tree: &WholeTree, costs: &[f64], entropy: Entropy, floor: f64) {
    let (ours, theirs) =
        (tree.products(history_policy(agent)), tree.solve(costs, entropy, floor, Some(1e-12)));
    let before = |products: &[f64], index: usize| {
        tree.sequences[index].parent.map_or(1.0, |parent| products[parent])
    };
    let objective = |products: &[f64]| -> f64 {
        let term = |(index, &product): (usize, &f64)| {
            let log = match entropy {
                _ if product <= 0.0 => 0.0,
                Entropy::Histories => libm::log(product / before(products, index)),
                Entropy::Trajectories if tree.is_whole(index) => libm::log(product),
                Entropy::Trajectories => 0.0,
            };
            product * (costs[index] + log)
        };
        products.iter().enumerate().map(term).sum()
    };
    assert!((0..ours.len()).all(|index| ours[index] >= floor * before(&ours, index) - 1e-15));
    assert_abs_diff_eq!(objective(&ours), objective(&theirs), epsilon = 1e-7);
    assert_abs_diff_eq!(ours[..], theirs[..], epsilon = 1e-4);
}

#[test]
fn both_learners_match_the_reference_cases() -> Result<()> {
    let cases: Vec<Case> =
        serde_json::from_str(include_str!("../../fixtures/trajectory_ftrl.json"))
            .expect("the cases");
    for case in cases {
        let layers: Vec<_> =
            case.states.iter().zip(&case.actions).map(|(&s, &a)| vec![a; s]).collect();
        let layout = Layout::new(&layers, &vec![1.0 / case.states[0] as f64; case.states[0]])?;
        let loose = if case.floor > 0.0 { 1e-5 } else { 1e-7 };
        for (kind, answers, tolerance) in
            [(ad_ftrl(), &case.ftrl, 1e-7), (ad_md(), &case.mirror_descent, loose)]
        {
            let mut agent =
                agent(&kind, &layout, &rates(case.eta, case.gamma, case.floor, "mean"))?;
            for logged in &case.episodes {
                dictate(&mut agent, &pairs(&layout, &logged.path), logged.loss)?;
            }
            for answer in answers {
                let mut history = pairs(&layout, &answer.history);
                let (state, _) = history.pop().expect("a state");
                let ours = history_policy(&agent).at(&history, state)?;
                assert_abs_diff_eq!(ours[..], answer.policy[..], epsilon = tolerance);
            }
        }
    }
    Ok(())
}

const BACKUPS: [(&str, Entropy); 2] =
    [("mean", Entropy::Trajectories), ("sum", Entropy::Histories)];

#[test]
fn the_leader_matches_clarabel_with_episodes_that_overlap() -> Result<()> {
    for seed in (0..12).chain(FORCED) {
        let ((backup, entropy), floor) =
            (BACKUPS[seed as usize % 2], [0.0, 0.1, 0.3][seed as usize % 3]);
        let (layout, tree, mut simulator) = ragged(seed)?;
        let mut agent = agent(&ad_ftrl(), &layout, &rates(0.05, 0.02, floor, backup))?;
        let mut costs = vec![0.0; tree.sequences.len()];
        for _ in 0..20 {
            let open =
                (0..3).map(|_| play(&mut agent, &mut simulator)).collect::<Result<Vec<_>>>()?;
            for episode in open.iter().rev() {
                costs[tree.position(episode.steps())] += 0.05 * estimate(episode, 0.02);
                agent.finish(episode)?;
            }
        }
        assert_solves(&agent, &tree, &costs, entropy, floor);
    }
    Ok(())
}

#[test]
fn the_leader_is_solved_again_when_its_rate_changes() -> Result<()> {
    for seed in (0..8).chain(FORCED) {
        let ((backup, entropy), floor) =
            (BACKUPS[seed as usize % 2], [0.0, 0.15][seed as usize / 4 % 2]);
        let (layout, tree, mut simulator) = ragged(seed)?;
        let mut agent = agent(
            &ad_ftrl(),
            &layout,
            &Options::new().with("backup", backup).with("floor", floor),
        )?;
        let parameter = |agent: &Agent, name| agent.parameters().number(name).expect("a number");
        let (first_rate, mut estimates) =
            (parameter(&agent, "learning_rate"), vec![0.0; tree.sequences.len()]);
        for _ in 0..70 {
            let episode = play(&mut agent, &mut simulator)?;
            estimates[tree.position(episode.steps())] +=
                estimate(&episode, parameter(&agent, "implicit_exploration"));
            agent.finish(&episode)?;
        }
        let rate = parameter(&agent, "learning_rate");
        assert_abs_diff_eq!(rate, first_rate / 8.0, epsilon = 1e-12);
        let costs: Vec<f64> = estimates.iter().map(|estimate| rate * estimate).collect();
        assert_solves(&agent, &tree, &costs, entropy, floor);
    }
    Ok(())
}

#[test]
fn each_mirror_step_matches_clarabel() -> Result<()> {
    for seed in (0..6).chain(FORCED) {
        let floor = [0.0, 0.1, 0.3][seed as usize % 3];
        let (layout, tree, mut simulator) = ragged(seed)?;
        let mut agent = agent(&ad_md(), &layout, &rates(0.1, 0.02, floor, "mean"))?;
        for _ in 0..15 {
            let before = tree.products(history_policy(&agent));
            let divergence =
                |(index, &before)| if tree.is_whole(index) { -libm::log(before) } else { 0.0 };
            let mut costs: Vec<f64> = before.iter().enumerate().map(divergence).collect();
            let episode = play(&mut agent, &mut simulator)?;
            costs[tree.position(episode.steps())] += 0.1 * estimate(&episode, 0.02);
            agent.finish(&episode)?;
            assert_solves(&agent, &tree, &costs, Entropy::Trajectories, floor);
        }
    }
    Ok(())
}

#[test]
fn the_two_agree_after_many_episodes_unless_a_floor_binds() -> Result<()> {
    let distance = |floor: f64, episodes: u64| {
        let (layout, tree, mut simulator) = ragged(3)?;
        let options = rates(0.01, 0.001, floor, "mean");
        let (mut leader, mut mirror) =
            (agent(&ad_ftrl(), &layout, &options)?, agent(&ad_md(), &layout, &options)?);
        // Both get the leader's probabilities: feeding back their own would amplify rounding.
        for _ in 0..episodes {
            let (episode, mut copy) = (play(&mut leader, &mut simulator)?, json!(mirror.begin()?));
            copy["steps"] = json!(episode.steps());
            mirror.finish(&serde_json::from_value(copy).expect("an episode"))?;
            leader.finish(&episode)?;
        }
        let [leader, mirror] = [leader, mirror].map(|agent| tree.products(history_policy(&agent)));
        Result::<f64>::Ok(leader.iter().zip(mirror).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max))
    };
    assert!(distance(0.0, 100_000)? < 1e-9);
    assert!(distance(0.1, 10_000)? > 1e-3);
    Ok(())
}

#[test]
fn many_small_steps_do_not_drift_from_one_solve() -> Result<()> {
    let (layout, tree, mut simulator) = ragged(3)?;
    let mut agent = agent(&ad_ftrl(), &layout, &rates(0.002, 0.001, 0.0, "sum"))?;
    let mut costs = vec![0.0; tree.sequences.len()];
    for _ in 0..200_000 {
        let episode = play(&mut agent, &mut simulator)?;
        costs[tree.position(episode.steps())] += 0.002 * estimate(&episode, 0.001);
        agent.finish(&episode)?;
    }
    for (first, sequence) in tree.sequences.iter().enumerate().rev() {
        let (&(state, action), history) = sequence.pairs.split_last().expect("a pair");
        if action.index() == 0 {
            let own = &costs[first..first + layout.action_count(state)];
            let least = own.iter().copied().fold(f64::INFINITY, f64::min);
            let sum: f64 = own.iter().map(|cost| libm::exp(least - cost)).sum();
            for (cost, ours) in own.iter().zip(history_policy(&agent).at(history, state)?) {
                approx::assert_relative_eq!(
                    ours,
                    libm::exp(least - cost) / sum,
                    max_relative = 1e-9
                );
            }
            let value = least - libm::log(sum / own.len() as f64);
            sequence.parent.into_iter().for_each(|parent| costs[parent] += value);
        }
    }
    Ok(())
}

#[test]
fn the_shortcut_moves_the_first_policy_much_further_than_the_exact_step() -> Result<()> {
    let layout = Layout::grid(2, 4, 2)?;
    let first = |update: &str, floor: f64| {
        let mut agent =
            agent(&ad_md(), &layout, &rates(0.3, 0.0, floor, "mean").with("update", update))?;
        dictate(&mut agent, &pairs(&layout, &[0, 1, 2, 0]), 1.0)?;
        Result::<f64>::Ok(history_policy(&agent).at(&[], State::new(0))?[0])
    };
    let weight = libm::exp(-0.3 * 4.0);
    assert_abs_diff_eq!(first("shortcut", 0.0)?, 1.0 / (1.0 + weight), epsilon = 1e-14);
    assert_abs_diff_eq!(first("shortcut", 0.3)?, 0.7, epsilon = 1e-14);
    let exact = 1.0 / (1.0 + libm::pow((1.0 + weight) / 2.0, 0.25));
    assert_abs_diff_eq!(first("exact", 0.0)?, exact, epsilon = 1e-14);
    Ok(())
}

#[test]
fn an_action_whose_probability_underflowed_comes_back() -> Result<()> {
    let layout = Layout::grid(1, 1, 2)?;
    for kind in [ad_ftrl(), ad_md()] {
        let mut agent = agent(&kind, &layout, &rates(1000.0, 0.0, 0.0, "mean"))?;
        dictate(&mut agent, &pairs(&layout, &[0, 0]), 1.0)?;
        assert_eq!(history_policy(&agent).at(&[], State::new(0))?, [0.0, 1.0]);
        for _ in 0..2 {
            dictate(&mut agent, &pairs(&layout, &[0, 1]), 1.0)?;
        }
        assert_eq!(history_policy(&agent).at(&[], State::new(0))?, [0.5, 0.5]);
    }
    Ok(())
}

#[test]
fn an_episode_cut_short_is_charged_to_every_way_of_going_on_through_one_state() -> Result<()> {
    let layout = Layout::grid(2, 3, 2)?;
    let tree = WholeTree::new(&layout);
    let mut agent = agent(&ad_ftrl(), &layout, &rates(0.4, 0.0, 0.0, "mean"))?;
    dictate(&mut agent, &pairs(&layout, &[0, 1]), 1.0)?;
    let charged = |pairs: &[(State, Action)]| {
        pairs.len() == 2 && pairs[0].1.index() == 1 && pairs[1].0.index() == 1
    };
    let costs: Vec<f64> =
        tree.sequences.iter().map(|s| if charged(&s.pairs) { 0.8 } else { 0.0 }).collect();
    assert_solves(&agent, &tree, &costs, Entropy::Trajectories, 0.0);
    Ok(())
}
