//! `tracker` and `thompson`: pooling, silence, recovery and sizes.

use preference::mdp_core::{
    ErrorKind, Layout, LearnerKind, Mdp, Options, Random, Result, Run, Schedule, State, Stream,
    Worlds, uniform,
};
use preference::{
    Live, Pair, PreferenceMatrix, Vote, duel_world, random_preference, soft_backup, thompson,
    tracker, unknown_setting,
};

/// Which of the second step's states have scores, after votes in the first step's `home` alone.
fn informed(pool: &str) -> Result<[bool; 3]> {
    let later = ["home", "cart", "pay"];
    let setting = unknown_setting(&["a", "b"], &[("home", 1.0)], &[&later], None)?;
    let options = Options::new().with("transitions", "unknown").with("pool", pool);
    let mut live = Live::new(&tracker(), &setting, &options, 0)?;
    for _ in 0..20 {
        let mut episode = live.begin()?;
        live.ask(&mut episode, "home")?;
        live.report(&mut episode, 0, Vote::Tie)?;
        live.finish(&episode)?;
    }
    Ok(later.map(|state| live.borda_scores(1, state).unwrap().is_some()))
}

#[test]
fn states_share_their_votes_as_pool_says() -> Result<()> {
    assert_eq!(informed("names")?, [true, false, false]);
    assert_eq!(informed("none")?, [false; 3]);
    assert_eq!(informed("all")?, [true; 3]);
    assert_eq!(informed("pay, home")?, [true, false, true]);
    assert!(informed("home, carts").unwrap_err().to_string().contains("did you mean `cart`"));
    assert!(informed("every").is_err() && informed("home, cart; cart, pay").is_err());
    Ok(())
}

#[test]
fn silence_teaches_nothing() -> Result<()> {
    for kind in [tracker(), thompson()] {
        let setting = unknown_setting(&["a", "b", "c"], &[("start", 1.0)], &[], None)?;
        let mut live = Live::new(&kind, &setting, &Options::new(), 0)?;
        for _ in 0..500 {
            let mut episode = live.begin()?;
            live.ask(&mut episode, "start")?;
            live.finish(&episode)?;
        }
        assert_eq!(live.borda_scores(0, "start")?, None);
    }
    Ok(())
}

/// The episodes that it takes to prefer the new best arm after 4 ranked arms reverse, up to 100,000.
fn recovery(kind: &LearnerKind, seed: u64) -> Result<u64> {
    let mdp = Mdp::uniform(&Layout::grid(1, 1, 16)?)?;
    let ranked =
        |chance: f64| duel_world(&mdp, None, |_| PreferenceMatrix::from_fn(4, |_, _| chance));
    let (change, episodes) = (1_000_000, 1_100_000);
    let worlds = Worlds::new(
        vec![(10.0, ranked(0.65)?), (1.0, ranked(0.35)?)],
        Schedule::Phases { episodes },
    )?;
    let mut run =
        Run::new(Box::new(worlds), kind, &Options::new(), episodes, seed)?.without_fast_forward();
    run.advance(change)?;
    let is_new = |pair: Pair| pair.left == pair.right && pair.left.index() == 3;
    while !run.is_complete()
        && !run
            .agent()
            .best_action(State::new(0))
            .is_some_and(|best| is_new(Pair::from_action(best, 4)))
    {
        run.advance(500)?;
    }
    Ok(run.played() - change)
}

#[test]
fn it_soon_follows_a_late_reversal() -> Result<()> {
    let delays = (0..8).map(|seed| recovery(&tracker(), seed)).collect::<Result<Vec<_>>>()?;
    assert!(delays.iter().sum::<u64>() <= 8 * 40_000 && !delays.contains(&100_000), "{delays:?}");
    assert_eq!(recovery(&soft_backup(), 0)?, 100_000);
    Ok(())
}

fn share(kind: &LearnerKind, [horizon, width, arms]: [usize; 3], episodes: u64) -> Result<f64> {
    let random = &mut Random::new(0, Stream::Instance);
    let mdp = Mdp::random(&Layout::grid(horizon, width, arms * arms)?, 3, random)?;
    let worlds = random_preference(&mdp, 1, episodes, random)?;
    let regret =
        |kind| Run::new(Box::new(worlds.clone()), kind, &Options::new(), episodes, 0)?.complete();
    Ok(regret(kind)? / regret(&uniform())?)
}

#[test]
fn thompson_learns_a_fixed_bandit() -> Result<()> {
    assert!(share(&thompson(), [1, 1, 8], 10_000)? < 0.05);
    Ok(())
}

#[test]
fn it_learns_on_ten_thousand_states_and_refuses_too_many_arms() -> Result<()> {
    assert!(share(&tracker(), [10, 1111, 3], 20_000)? < 0.9);
    for kind in [tracker(), thompson()] {
        assert_eq!(share(&kind, [1, 1, 513], 1).unwrap_err().kind(), ErrorKind::Limit);
    }
    Ok(())
}
