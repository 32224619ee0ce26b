//! `ad-ftrl` on `hard-dynamics`: against a bare loop, a conic solver, the horizon and memory.

use std::hint::black_box;

use adversarial_dynamics::ad_ftrl;
use advmdp_tests::trajectories::{Entropy, WholeTree, history_policy, play};
use lower_bounds::{HardDynamics, hard_dynamics};
use mdp_core::support::{split, threshold};
use mdp_core::{
    Agent, Environment, Layout, Mdp, Options, Random, Result, Run, Simulator, Step, Stream, World,
    Worlds, ensure,
};

use super::Row;
use super::measure::{peak_bytes, seconds, side_by_side};

const HORIZON: usize = 3;
const WIDTH: usize = 4;
const ACTIONS: usize = 4;
const GAP: f64 = 0.25;

pub(super) fn rows() -> Result<Vec<Row>> {
    let instance = hard_dynamics(HORIZON, WIDTH, ACTIONS, GAP, 0)?;
    Ok(vec![whole_run(&instance)?, one_update(&instance)?, growth_with_horizon()?, memory()?])
}

fn run(environment: impl Environment + 'static, episodes: u64) -> Result<f64> {
    Run::new(Box::new(environment), &ad_ftrl(), &Options::new(), episodes, 0)?.complete()
}

/// The hidden action after each sequence of states. The sequence numbered n goes on to n·width + 1.
fn hidden_table(instance: &HardDynamics) -> Result<Vec<u8>> {
    let (mut sequences, mut actions) = (vec![Vec::new()], vec![0]);
    for number in 0.. {
        let Some(before) = sequences.get(number).cloned() else { break };
        for state in instance.setting().layout().layer(before.len()) {
            sequences.push([&before[..], &[state]].concat());
            actions.push(instance.hidden_action(&sequences[sequences.len() - 1])?.index() as u8);
        }
    }
    Ok(actions)
}

/// Draws uniform actions, and the states and outcomes of `hard-dynamics`, and counts the losses.
/// One draw serves a whole episode. The sizes are hidden from the compiler, as in any real run.
fn bare_loop(hidden: &[u8], episodes: u64) -> u64 {
    let (horizon, width, actions) = black_box((HORIZON, WIDTH, ACTIONS));
    let (mut random, thresholds) =
        (Random::new(0, Stream::Environment), [0.5, 0.5 - GAP].map(threshold));
    let mut losses = 0;
    for _ in 0..episodes {
        let (mut bits, mut sequence, mut matched) = (random.bits(), 0, true);
        for _ in 0..horizon {
            let (state, rest) = split(bits, width);
            let (action, rest) = split(rest, actions);
            (bits, sequence) = (rest, sequence * width + state + 1);
            matched &= action == usize::from(hidden[sequence]);
        }
        losses += u64::from(bits < thresholds[usize::from(matched)]);
    }
    losses
}

fn whole_run(instance: &HardDynamics) -> Result<Row> {
    const EPISODES: u64 = 5_000_000;
    let hidden = hidden_table(instance)?;
    let times =
        side_by_side(7, || run(instance.clone(), EPISODES), || Ok(bare_loop(&hidden, EPISODES)))?;
    Ok(Row::within(
        "`ad-ftrl`, an episode with exact regret (horizon 3, width 4, 4 actions)",
        "a bare loop",
        times.map(|time| time / EPISODES as f64),
        3.0,
    ))
}

/// Both solve the paper's problem with its tuning. Ours is timed through the agent, checks
/// included, and only on episodes with a loss, since the others change nothing.
fn one_update(instance: &HardDynamics) -> Result<Row> {
    let setting = instance.setting().clone().with_episodes(100_000)?;
    let mut agent = Agent::new(&ad_ftrl(), &setting, &Options::new().with("tuning", "theory"), 0)?;
    let [rate, exploration, floor] = ["learning_rate", "implicit_exploration", "floor"]
        .map(|name| agent.parameters().number(name).unwrap_or(f64::NAN));
    let (tree, mut simulator) =
        (WholeTree::new(setting.layout()), Simulator::new(Box::new(instance.clone()), 0));
    let (mut costs, mut ours) = (vec![0.0; tree.sequences.len()], f64::INFINITY);
    for _ in 0..100 {
        let mut lost = Vec::new();
        while lost.len() < 100 {
            let episode = play(&mut agent, &mut simulator)?;
            if episode.steps()[HORIZON - 1].outcome() == Some(0.0) {
                agent.finish(&episode)?;
                continue;
            }
            let probability: f64 = episode.steps().iter().map(Step::probability).product();
            costs[tree.position(episode.steps())] += rate / (exploration + probability);
            lost.push(episode);
        }
        let mut finished = Ok(());
        ours = ours.min(
            seconds(|| finished = lost.iter().try_for_each(|episode| agent.finish(episode)))
                / 100.0,
        );
        finished?;
    }
    let mut solution = Vec::new();
    let mut solve =
        || seconds(|| solution = tree.solve(&costs, Entropy::Trajectories, floor, None));
    let theirs = solve().min(solve()).min(solve());
    let products = tree.products(history_policy(&agent));
    let agree = products.iter().zip(&solution).all(|(ours, theirs)| (ours - theirs).abs() < 1e-3);
    ensure!(agree, Numerical, "`ad-ftrl` and clarabel solved different problems");
    Ok(Row::faster(
        "`ad-ftrl`, one update (horizon 3, width 4, 4 actions)",
        "`clarabel` on the whole tree",
        [ours, theirs],
        100_000.0,
    ))
}

/// One choice that matters at each end of a corridor, so that the stored histories fit in the cache
/// at every horizon and each episode updates a whole path.
fn corridor(horizon: usize) -> Result<Worlds> {
    let actions = |layer| vec![if layer == 0 || layer == horizon - 1 { ACTIONS } else { 1 }];
    let layout = Layout::new(&(0..horizon).map(actions).collect::<Vec<_>>(), &[1.0])?;
    let losses = vec![0.5 / horizon as f64; layout.pair_count()];
    Worlds::fixed(World::new(&Mdp::uniform(&layout)?, losses)?)
}

fn growth_with_horizon() -> Result<Row> {
    const EPISODES: u64 = 20_000;
    let (long, short) = (corridor(100)?, corridor(10)?);
    let times = side_by_side(7, || run(long.clone(), EPISODES), || run(short.clone(), EPISODES))?;
    Ok(Row::within(
        "`ad-ftrl`, an episode at horizon 100",
        "itself at horizon 10",
        times.map(|time| time / EPISODES as f64),
        12.0,
    ))
}

/// The worst over several lengths of run, since the buffers grow in steps.
fn memory() -> Result<Row> {
    let (instance, mut worst) = (hard_dynamics(50, 100, ACTIONS, GAP, 0)?, 0.0_f64);
    for episodes in (4000..=8000).step_by(250) {
        let mut simulator = Simulator::new(Box::new(instance.clone()), 0);
        let (stored, bytes) = peak_bytes(|| -> Result<usize> {
            let mut agent = Agent::new(&ad_ftrl(), instance.setting(), &Options::new(), 0)?;
            for _ in 0..episodes {
                let episode = play(&mut agent, &mut simulator)?;
                agent.finish(&episode)?;
            }
            Ok(history_policy(&agent).stored())
        });
        worst = worst.max(bytes / stored? as f64);
    }
    Ok(Row::memory(
        "`ad-ftrl`, a stored history (horizon 50, width 100, 4 actions)",
        worst,
        " bytes",
        128.0,
    ))
}
