//! Under one plan, skipping leaves the law of everything that `tracker` learns from unchanged.

use std::collections::BTreeMap;

use mdp_core::{Action, Feedback, Layout, Mdp, Random, Setting, State, Stream};

use super::super::planner::Planner;
use super::Skipper;
use crate::choice::chooser::Chooser;
use crate::estimate::model::PreferenceModel;
use crate::learners::options::Transitions;

const EPISODES: u64 = 2_000_000;
const GUARDED: f64 = 0.02;

/// Its states leave their favourites with different chances.
fn planner(mdp: &Mdp) -> Planner {
    let setting = Setting::known_transitions(mdp, Feedback::Duels).unwrap();
    let model = PreferenceModel::new(2).unwrap();
    let mut planner =
        Planner::new(&setting, model, Chooser::default(), "none", Transitions::Known).unwrap();
    planner.favourites.fill(3);
    planner.policy.edit(|policy| {
        for (state, row) in (1..).map(f64::from).zip(policy.chunks_exact_mut(4)) {
            row.copy_from_slice(&[0.0, 0.004 * state, 0.008 * state, 1.0 - 0.012 * state]);
        }
    });
    planner
}

/// The chance of each path from `state` on.
fn enumerate(planner: &Planner, mdp: &Mdp, state: State) -> Vec<(Vec<(State, Action)>, f64)> {
    let mut paths = Vec::new();
    for (action, &chance) in (0..).map(Action::new).zip(planner.policy.policy().at(state)) {
        if mdp.successors(state, action).len() == 0 {
            paths.push((vec![(state, action)], chance));
        }
        for (next, onward) in mdp.successors(state, action) {
            for (rest, later) in enumerate(planner, mdp, next) {
                paths.push(([&[(state, action)], &rest[..]].concat(), chance * onward * later));
            }
        }
    }
    paths
}

/// Pearson's χ² over the paths that teach, and the largest error in the visits and in the guard's episodes, in
/// standard deviations. The skipper is told that the guard has the chance `guarded`.
fn misfits(guarded: f64, is_forgetful: bool) -> (f64, f64) {
    let random = &mut Random::new(0, Stream::Instance);
    let mdp = Mdp::random(&Layout::grid(3, 2, 4).unwrap(), 2, random).unwrap();
    let mut planner = planner(&mdp);
    let mut skipper = Skipper::default();
    let mut seen = BTreeMap::new();
    let mut guards = 0.0;
    let mut left = EPISODES;
    while left > 0 {
        // Some skips are cut short, as by a point of the curve.
        left -= skipper.skip(&planner, &mdp, guarded, left.min(20), random);
        if left == 0 {
            break;
        }
        left -= 1;
        if is_forgetful {
            skipper.next = None;
        }
        if skipper.draw_for_guard(random) < guarded {
            guards += 1.0;
            continue;
        }
        let mut state = State::new(0);
        let mut path = Vec::new();
        for step in 0..3 {
            let action = skipper.choose(&planner.policy, step, state, random).action;
            planner.add_visits(state, 1);
            path.push((state, action));
            let (states, chances): (Vec<State>, Vec<f64>) = mdp.successors(state, action).unzip();
            state = if states.is_empty() { state } else { states[random.pick(&chances)] };
        }
        *seen.entry(path).or_insert(0.0) += 1.0;
    }
    skipper.close(&mut planner, random);

    let trusted = EPISODES as f64 * (1.0 - GUARDED);
    let error = |count: f64, mean: f64| (count - mean).abs() / mean.sqrt();
    let mut visits = vec![0.0; mdp.layout().state_count()];
    let mut square = 0.0;
    for (path, chance) in enumerate(&planner, &mdp, State::new(0)) {
        path.iter().for_each(|(state, _)| visits[state.index()] += trusted * chance);
        if trusted * chance > 5.0 && path.iter().any(|(_, action)| action.index() != 3) {
            square +=
                libm::pow(error(seen.get(&path).copied().unwrap_or(0.0), trusted * chance), 2.0);
        }
    }
    let errors =
        planner.pools.iter().zip(visits).map(|(pool, mean)| error(pool.visits as f64, mean));
    (square, errors.fold(error(guards, EPISODES as f64 * GUARDED), f64::max))
}

#[test]
fn paths_visits_and_audits_come_as_often_as_enumeration_says() {
    // At most 104 paths teach, and then χ² passes 155 once in 1,000 times.
    let (square, error) = misfits(GUARDED, false);
    assert!(square < 155.0 && error < 3.5, "{square} {error}");
    assert!(misfits(GUARDED, true).0 > 1000.0);
    assert!(misfits(1.1 * GUARDED, false).1 > 10.0);
}

#[test]
fn nothing_is_skipped_where_a_favourite_teaches() {
    let random = &mut Random::new(0, Stream::Instance);
    let mdp = Mdp::uniform(&Layout::grid(3, 2, 4).unwrap()).unwrap();
    let mut planner = planner(&mdp);
    planner.favourites[4] = 1;
    planner.policy.edit(|policy| policy[16..].copy_from_slice(&[0.0, 1.0, 0.0, 0.0]));
    let mut skipper = Skipper::default();
    assert!((0..100).all(|_| skipper.skip(&planner, &mdp, 0.0, 1000, random) == 0));
}
