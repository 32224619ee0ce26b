//! `tracker` in the worlds that are built to break it, and what its model learns.

use preference::mdp_core::{
    Action, Comparator, Environment, Layout, Mdp, Objective, Options, Random, Result, Run,
    Schedule, Score, Setting, Stage, State, Stream, Worlds, uniform,
};
use preference::{
    Arm, Pair, PreferenceMatrix, PreferenceModel, TrackerOptions, biased_preference, duel_world,
    punisher, reversing, scored_world, seasons, tracker,
};

const EPISODES: u64 = 400_000;

/// The regret, and the share of the episodes that fell back, if there is a guard.
fn play(environment: impl Environment + 'static, guard: bool) -> Result<(f64, Option<f64>)> {
    let options = TrackerOptions::default().guard(guard).into();
    let mut run = Run::new(Box::new(environment), &tracker(), &options, EPISODES, 0)?;
    let regret = run.complete()?;
    assert!(run.is_exact());
    Ok((regret, run.agent().diagnostics().number("fallback_share")))
}

#[test]
fn changes_that_leave_the_best_arm_alone_cost_little() -> Result<()> {
    // Uniform play has 21,000 and 91,000.
    for (worlds, limit) in [(reversing(2000)?, 3000.0), (seasons(8, 4000)?, 4000.0)] {
        let regret = |seed| {
            Run::new(Box::new(worlds.clone()), &tracker(), &Options::new(), EPISODES, seed)?
                .complete()
        };
        let mean = (0..64).map(regret).sum::<Result<f64>>()? / 64.0;
        assert!(mean < limit, "{mean}");
    }
    Ok(())
}

#[test]
fn the_guard_falls_back_against_the_punisher_and_not_in_a_calm_world() -> Result<()> {
    let (guarded, fallbacks) = play(punisher(20)?, true)?;
    let (alone, no_guard) = play(punisher(20)?, false)?;
    assert!(
        guarded < 0.6 * alone && fallbacks > Some(0.5) && no_guard.is_none(),
        "{guarded}, {alone}"
    );

    let mdp = Mdp::uniform(&Layout::grid(1, 1, 9)?)?;
    let calm = duel_world(&mdp, None, |_| PreferenceMatrix::bradley_terry(&[0.5, 0.0, -1.0]))?;
    assert_eq!(play(Worlds::fixed(calm)?, true)?.1, Some(0.0));
    Ok(())
}

#[test]
fn a_guard_is_refused_without_the_transitions() -> Result<()> {
    let unknown = Options::new().with("transitions", "unknown");
    let run = |options| Run::new(Box::new(reversing(10).unwrap()), &tracker(), &options, 10, 0);
    assert_eq!(run(unknown.clone())?.agent().parameters().text("guard"), Some("false"));
    assert!(
        run(unknown.with("guard", true)).unwrap_err().to_string().contains("known transitions")
    );
    Ok(())
}

fn pair(left: usize, right: usize) -> Pair {
    Pair { left: Arm::new(left), right: Arm::new(right) }
}

#[test]
fn the_model_tells_a_favoured_side_from_a_better_arm() -> Result<()> {
    // Two equal arms. The left one wins 65% of the votes, and the first is on the left 9 times in 10.
    let mut model = PreferenceModel::new(2)?;
    let mut random = Random::new(0, Stream::Environment);
    for duel in 0..20_000 {
        model.fit();
        let shown = if duel % 10 == 0 { pair(1, 0) } else { pair(0, 1) };
        model.observe(shown, f64::from(random.chance(0.65)))?;
    }
    let posterior = model.fit();
    assert!((posterior.probability(Arm::new(0), Arm::new(1)) - 0.5).abs() < 0.015);
    assert!((posterior.left_advantage() - libm::log(0.65 / 0.35)).abs() < 0.06);
    Ok(())
}

#[test]
fn a_favoured_side_changes_the_votes_and_earns_nothing() -> Result<()> {
    let mdp = Mdp::uniform(&Layout::grid(1, 1, 9)?)?;
    let worlds = biased_preference(&mdp, 1, 0.4, 1, &mut Random::new(0, Stream::Instance))?;
    let world = &worlds.worlds()[0];
    let left_wins = world.chances().unwrap();
    assert!((left_wins[0] - 0.598_688).abs() < 1e-6 && left_wins[1] + left_wins[3] > 1.01);
    assert_eq!(world.losses()[1], world.losses()[3]);
    Ok(())
}

#[test]
fn the_scales_follow_the_votes() -> Result<()> {
    // With 300 duels a pair, the leader of eight level arms is no further ahead than chance would put it,
    // while arms that beat each other in a circle get the scores of their own duels.
    let scores = |chance: fn(usize, usize) -> f64| -> Result<Vec<f64>> {
        let mut model = PreferenceModel::new(8)?.with_least_own_spread(0.0);
        let mut random = Random::new(0, Stream::Environment);
        for duel in 0..64 * 150 {
            let (left, right) = (duel / 8 % 8, duel % 8);
            let outcome = f64::from(random.chance(chance(left, right)));
            model.add_duels(pair(left, right), preference::Side::Left, outcome, 1.0 - outcome)?;
        }
        Ok(model.fit().scores().to_vec())
    };
    assert!(scores(|_, _| 0.5)?.iter().all(|score| (score - 0.5).abs() < 0.015));
    let circle = scores(|left, right| match (left, right) {
        (0, 1) | (1, 2..) | (2.., 0) => 0.95,
        (1, 0) | (2.., 1) | (0, 2..) => 0.05,
        _ => 0.5,
    })?;
    assert!((circle[0] - 0.219).abs() < 0.02 && (circle[1] - 0.781).abs() < 0.02, "{circle:?}");
    Ok(())
}

/// The dynamic regret of `tracker`, as a share of uniform play's.
fn share(
    environment: impl Fn() -> Box<dyn Environment>,
    options: &Options,
    episodes: u64,
) -> Result<f64> {
    let dynamic_regret = |kind, options| -> Result<f64> {
        let mut run = Run::new(environment(), &kind, options, episodes, 0)?;
        run.advance(episodes)?;
        Ok(run.curve(Score::DynamicRegret).unwrap().last().unwrap().1)
    };
    Ok(dynamic_regret(tracker(), options)? / dynamic_regret(uniform(), &Options::new())?)
}

#[test]
fn it_aims_at_the_objective_that_it_is_scored_by() -> Result<()> {
    // The first arm narrowly beats all the others, but the second has the best Borda score.
    let mdp = Mdp::uniform(&Layout::grid(2, 2, 16)?)?;
    let matrix = PreferenceMatrix::from_fn(4, |i, _| [0.6, 0.95, 0.5][i.index()])?;
    let world = duel_world(&mdp, None, |_| Ok(&matrix))?;
    for objective in [Objective::Condorcet, Objective::VonNeumann] {
        let worlds = Worlds::fixed(scored_world(&world, objective)?)?;
        let share = |options| share(|| Box::new(worlds.clone()), &options, 50_000);
        assert!(share(Options::new())? < 0.05);
        assert!(share(TrackerOptions::default().into())? > 0.9);
    }
    Ok(())
}

#[test]
fn the_von_neumann_objective_scores_a_cycle_that_has_no_condorcet_winner() -> Result<()> {
    // Rock, paper and scissors, and a fourth arm that they beat with the chances 0.6, 0.7 and 0.8.
    let chances = [[0.5, 0.0, 1.0, 0.6], [0.0, 0.5, 0.0, 0.7], [0.0, 0.0, 0.5, 0.8]];
    let matrix = PreferenceMatrix::from_fn(4, |i, j| chances[i.index()][j.index()])?;
    let world = duel_world(&Mdp::uniform(&Layout::grid(1, 1, 16)?)?, None, |_| Ok(&matrix))?;
    assert!(
        scored_world(&world, Objective::Condorcet).unwrap_err().to_string().contains("von-neumann")
    );
    let scored = scored_world(&world, Objective::VonNeumann)?;
    for (action, loss) in [(0, 0.5), (6, 0.5), (3, 0.6), (15, 0.7)] {
        assert!((scored.losses()[action] - loss).abs() < 1e-7, "{action}");
    }
    Ok(())
}

/// Two worlds with the same preferences and other transitions, each for half of the episodes.
struct Swap(Worlds);

impl Environment for Swap {
    fn setting(&self) -> &Setting {
        self.0.setting()
    }

    fn stage(&mut self, episode: u64) -> Result<Stage> {
        self.0.stage(episode)
    }

    fn comparator(&self) -> Comparator {
        Comparator::None
    }
}

#[test]
fn with_unknown_transitions_it_notices_when_they_change() -> Result<()> {
    // One pair at each step leads to the state where an arm is far ahead, and that pair changes.
    let layout = Layout::grid(3, 2, 9)?;
    let world = |key: usize| {
        let next =
            |state: State, action: Action| usize::from(action.index() != key || state.index() == 2);
        let mdp = Mdp::new(&layout, |state, action| vec![(next(state, action), 1.0)])?;
        let lead = |state: State| if state.index() == 3 { 4.0 } else { 0.0 };
        duel_world(&mdp, None, |state| PreferenceMatrix::bradley_terry(&[lead(state), 0.0, 0.0]))
    };
    let episodes = 200_000;
    let worlds =
        Worlds::new(vec![(1.0, world(1)?), (1.0, world(8)?)], Schedule::Phases { episodes })?;
    let unknown = Options::new().with("transitions", "unknown");
    let share = |options| share(|| Box::new(Swap(worlds.clone())), options, episodes);
    assert!(share(&unknown)? < 0.1);
    // Told their mean, it has no way to tell which of the two pairs leads on.
    assert!(share(&Options::new())? > 0.3);
    Ok(())
}
