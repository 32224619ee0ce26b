//! What it asks for, and what it says of its arms.

use std::collections::BTreeMap;

use advmdp_arena::advmdp_formats::{PreferenceOptions, read_preferences};
use advmdp_arena::mdp_core::Result;
use advmdp_arena::preference::DuelTableBuilder;
use advmdp_arena::{Arena, ArenaOptions, Context, Engine, Vote};

use crate::{beats, by_name, engine, favour, play, random, refusal, serve, shown, strength};

fn arena(arms: &[&str], seed: u64) -> Result<Arena> {
    Arena::in_memory(&ArenaOptions::new().arms(arms).seed(seed))
}

#[test]
fn two_different_arms_are_shown_on_either_side_unless_one_may_be_alone() -> Result<()> {
    let arms = ["0", "1", "2"];
    let asks = play(&mut engine(&arms, 0)?, 2000, by_name(&arms, &mut random(0)))?;
    assert!(asks.iter().all(|ask| ask.arms[0] != ask.arms[1]));
    assert!((900..1100).contains(&asks.iter().filter(|ask| ask.arms[0] < ask.arms[1]).count()));
    let options = ArenaOptions::new().arms(&arms).seed(0).same_arm(true);
    let asks = play(&mut Engine::new(&options)?, 2000, by_name(&arms, &mut random(0)))?;
    assert!(asks.iter().filter(|ask| ask.arms == [2, 2]).count() > 1500);
    let asks = serve(&Arena::in_memory(&options)?, &Context::new(), 100, &mut random(0))?;
    assert!(asks.iter().any(|ask| ask.left == ask.right));
    Ok(())
}

#[test]
fn the_probabilities_are_those_of_the_asks() -> Result<()> {
    // Each pair's inverse probabilities add up to the asks at which it could be drawn. With 3 arms, the
    // watch always gives every pair a chance.
    let arms = ["0", "0.1", "0.2"];
    let asks = play(&mut engine(&arms, 0)?, 20_000, by_name(&arms, &mut random(0)))?;
    let mut weights = BTreeMap::new();
    for ask in &asks {
        let (sum, squares) = weights.entry(ask.arms).or_insert((0.0, 0.0));
        (*sum, *squares) =
            (*sum + 1.0 / ask.probability, *squares + 1.0 / ask.probability / ask.probability);
    }
    assert_eq!(weights.len(), 6);
    assert!(
        weights
            .values()
            .all(|&(sum, squares): &(f64, f64)| (sum - 20_000.0).abs() < 4.0 * squares.sqrt()),
        "{weights:?}"
    );
    Ok(())
}

#[test]
fn arms_come_and_go_and_the_rest_is_kept() -> Result<()> {
    let (arena, random, all) = (arena(&["0", "1", "2"], 0)?, &mut random(0), Context::new());
    serve(&arena, &all, 300, random)?;
    let before = arena.ranking(None)?;
    arena.retire("2")?;
    assert_eq!(arena.ranking(None)?.arms[0].name, "1");
    arena.add("2")?;
    assert_eq!(arena.ranking(None)?, before);

    arena.add("3")?;
    assert!(shown(&serve(&arena, &all, 500, random)?, "3") > 400);
    assert_eq!(
        shown(&serve(&arena, &all.clone().available(&["0", "1", "2"]), 100, random)?, "3"),
        0
    );
    arena.retire("3")?;
    assert_eq!(
        shown(&serve(&arena, &all.clone().available(&["0", "1", "3"]), 100, random)?, "3"),
        0
    );
    assert!(arena.ask(&all.clone().available(&["0", "3"])).is_err());
    assert!(arena.ask(&all.available(&["0", "1", "7"])).is_err());
    Ok(())
}

#[test]
fn a_change_is_noticed_and_followed() -> Result<()> {
    let arms = ["0", "0.5", "1", "1.5"];
    let engine = &mut engine(&arms, 0)?;
    play(engine, 5000, by_name(&arms, &mut random(0)))?;
    assert!(engine.changes().is_empty());
    play(engine, 300, |[left, right]| Some((left + 1) % 4 > (right + 1) % 4))?;
    assert!(!engine.changes().is_empty());
    assert_eq!(engine.ranking(None)?.arms[0].name, "1");
    Ok(())
}

#[test]
fn silence_gains_an_arm_neither_asks_nor_the_lead() -> Result<()> {
    // How often it leads, and its share of the asks, when its duels are answered with this chance.
    let outcome = |answered: f64, arms: &[&str], seeds: u64| -> Result<(u64, f64)> {
        let (mut leads, mut asked) = (0, 0);
        for seed in 0..seeds {
            let engine = &mut engine(arms, seed)?;
            let (votes, silences) = (&mut random(seed), &mut random(!seed));
            let mut vote = by_name(arms, votes);
            play(engine, 1000, |pair| {
                let is_in = pair.iter().any(|&arm| arms[arm] == "0 quiet");
                asked += usize::from(is_in);
                vote(pair).filter(|_| !is_in || silences.chance(answered))
            })?;
            leads += u64::from(engine.ranking(None)?.arms[0].name == "0 quiet");
        }
        Ok((leads, asked as f64 / (1000 * seeds) as f64))
    };
    // Fair shares are 20 leads, with a standard deviation of 4, and 0.4 of the asks, with one of 0.025.
    let (leads, share) = outcome(0.5, &["0 a", "0 b", "0 quiet", "0 c", "0 d"], 100)?;
    assert!(leads <= 28 && share <= 0.45, "{leads}, {share}");
    let (leads, share) = outcome(0.0, &["1", "0.5", "0 quiet", "-0.5", "-1"], 10)?;
    assert!(leads == 0 && share < 0.15, "{leads}, {share}");
    Ok(())
}

#[test]
fn its_intervals_cover_and_its_confident_leaders_are_right() -> Result<()> {
    let (mut covered, mut intervals, mut right, mut confident) = (0, 0, 0, 0);
    for seed in 0..90 {
        let (random, spread) = (&mut random(seed), [1.0, 2.0, 4.0][seed as usize % 3]);
        let arms: Vec<String> =
            (0..4 + seed % 10).map(|_| (spread * random.uniform()).to_string()).collect();
        let engine = &mut engine(&arms, seed)?;
        let score = |arm: &str| {
            arms.iter().map(|other| beats(strength(arm), strength(other))).sum::<f64>()
                / arms.len() as f64
        };
        for votes in [200, 1800] {
            play(engine, votes, by_name(&arms, random))?;
            let ranking = engine.ranking(None)?;
            intervals += arms.len();
            covered += ranking
                .arms
                .iter()
                .filter(|arm| (arm.low..=arm.high).contains(&score(&arm.name)))
                .count();
            if ranking.arms[0].chance_best > 0.95 {
                confident += 1;
                right += usize::from(
                    arms.iter().all(|arm| strength(arm) <= strength(&ranking.arms[0].name)),
                );
                assert!(ranking.expected_loss < 0.005);
            }
        }
    }
    println!(
        "{covered} of {intervals} intervals cover, and {right} of {confident} leaders are right"
    );
    assert!(10 * covered >= 9 * intervals && covered < intervals);
    assert!(10 * right >= 9 * confident && confident >= 20);
    Ok(())
}

#[test]
fn segments_count_their_own_votes_unless_they_are_pooled() -> Result<()> {
    let options = ArenaOptions::new().arms(&["0", "1"]).states(&["en", "fr", "de"]);
    for (options, expected) in [
        (options.clone(), [1.0, 0.0, 0.0]),
        (options.clone().pool(&["de", "en"]), [1.0, 0.0, 1.0]),
        (options.clone().pool_all(), [1.0; 3]),
    ] {
        let arena = Arena::in_memory(&options)?;
        serve(&arena, &Context::new().state("en"), 1, &mut random(0))?;
        assert_eq!(
            ["en", "fr", "de"].map(|state| arena.ranking(Some(state)).unwrap().arms[0].votes),
            expected
        );
    }
    let arena = Arena::in_memory(&options)?;
    assert!(arena.ask(&Context::new()).is_err() && arena.ask(&Context::new().state("es")).is_err());
    Ok(())
}

#[test]
fn in_a_flow_a_pair_is_chosen_for_where_it_leads() -> Result<()> {
    // The worst arm alone keeps visitors, and losing one costs more than showing it.
    let mut flow = DuelTableBuilder::new();
    flow.add("home", "*", "*", None, 1.0)?.add("home", "0", "*", Some("shop"), 1.0)?;
    flow.add("shop", "*", "*", None, 1.0)?;
    let arena = Arena::in_memory(&ArenaOptions::new().arms(&["0", "0.5", "1"]).seed(0).flow(
        flow,
        2,
        Some(1.0),
    ))?;
    arena.add("1.5")?;
    let random = &mut random(0);
    assert!(shown(&serve(&arena, &Context::new().state("shop"), 500, random)?, "0") < 150);
    let asks = serve(&arena, &Context::new(), 500, random)?;
    // The row names it on the left, and matches it on either side.
    let on_left = asks.iter().filter(|ask| ask.left == "0").count();
    assert!(shown(&asks, "0") > 400 && on_left.abs_diff(shown(&asks, "0") / 2) < 40, "{on_left}");
    assert!(arena.ask(&Context::new().state("shop").step(0)).is_err());
    Ok(())
}

#[test]
fn in_a_flow_a_row_is_worth_the_same_on_either_side_or_on_both() -> Result<()> {
    let asks = |pairs: &[[&str; 2]]| -> Result<Vec<_>> {
        let mut flow = DuelTableBuilder::new();
        flow.add("home", "*", "*", None, 1.0)?.add("shop", "*", "*", None, 1.0)?;
        for [left, right] in pairs {
            flow.add("home", left, right, Some("shop"), 1.0)?;
        }
        let options = ArenaOptions::new().arms(&["0", "0.5", "1"]).seed(0);
        let arena = Arena::in_memory(&options.flow(flow, 2, Some(0.7)))?;
        let asks = serve(&arena, &Context::new(), 100, &mut random(0))?;
        Ok(asks.into_iter().map(|ask| (ask.left, ask.right, ask.probability)).collect())
    };
    let both = asks(&[["0", "*"], ["*", "0"], ["0", "0"]])?;
    assert_eq!(asks(&[["0", "*"]])?, both);
    assert_eq!(asks(&[["*", "0"]])?, both);
    Ok(())
}

#[test]
fn a_late_arm_is_tried_before_the_arena_says_to_stop() -> Result<()> {
    let log =
        "winner,loser,count\n1,0,730\n0,1,270\n0,-0.5,620\n-0.5,0,380\n1,-0.5,820\n-0.5,1,180";
    let log = read_preferences(log.as_bytes(), &PreferenceOptions::new())?;
    for (late, leader, is_added) in [("1.5", "1.5", true), ("1.5", "1.5", false), ("-2", "1", true)]
    {
        let arms = ["1", "0", "-0.5", late];
        let arena = arena(&arms[..4 - usize::from(is_added)], 0)?;
        arena.observe_log(&log, None)?;
        arena.add(late)?;
        for _ in 0..6 {
            arena.observe(None, "1", late, Vote::Winner("1"))?;
        }
        assert!(arena.ranking(None)?.expected_loss > 0.01);
        let asks = serve(&arena, &Context::new(), 700, &mut random(0))?;
        let ranking = arena.ranking(None)?;
        assert_eq!(ranking.arms[0].name, leader, "{ranking:?}");
        // A poor arm's trial costs little, and ends.
        assert!(late == leader || shown(&asks, late) < 60 && ranking.expected_loss < 0.001);
    }
    Ok(())
}

#[test]
fn a_misspelt_name_in_a_flow_is_refused() -> Result<()> {
    let with_row = |state, arm, next| {
        let mut flow = DuelTableBuilder::new();
        flow.add("home", "*", "*", Some("shop"), 1.0)?.add("shop", "*", "*", None, 1.0)?;
        flow.add(state, arm, "*", Some(next), 1.0)?;
        Arena::in_memory(&ArenaOptions::new().arms(&["plain", "video"]).flow(flow, 2, Some(1.0)))
    };
    with_row("home", "video", "gone")?;
    assert!(refusal(with_row("home", "vidoe", "shop")).contains("`vidoe`; did you mean `video`"));
    assert!(refusal(with_row("home", "video", "shpo")).contains("`shpo`; did you mean `shop`"));
    assert!(refusal(with_row("hoem", "*", "shop")).contains("leads to the state `hoem`"));
    Ok(())
}

#[test]
fn a_log_gives_a_warm_start() -> Result<()> {
    let read = |text: &str| read_preferences(text.as_bytes(), &PreferenceOptions::new());
    let arena = arena(&["b", "a"], 0)?;
    assert_eq!(
        arena.observe_log(
            &read("winner,loser,count\na,old,80\nold,a,20\nold,b,70\nb,old,30")?,
            None
        )?,
        ["old"]
    );
    let ranking = arena.ranking(None)?;
    assert!(
        ranking.arms.len() == 2
            && ranking.arms[0].name == "a"
            && ranking.arms[0].chance_best > 0.99
    );
    assert!(arena.observe_log(&read("0.5 0.6\n0.4 0.5")?, None).is_err());
    Ok(())
}

#[test]
fn late_votes_from_before_a_change_do_not_undo_it() -> Result<()> {
    let arena = arena(&["a", "b"], 0)?;
    let asks = |count| (0..count).map(|_| arena.ask(&Context::new()));
    let old = Vec::from_iter(asks(100));
    favour(&arena, "a", asks(1000))?;
    // All these are asked for before the change is noticed, and yet those after it count.
    favour(&arena, "b", Vec::from_iter(asks(500)).into_iter())?;
    let before = arena.ranking(None)?.arms.remove(0);
    assert!(before.name == "b" && before.low > 0.6 && before.high < 0.7, "{before:?}");

    favour(&arena, "a", old.into_iter())?;
    let after = arena.ranking(None)?.arms.remove(0);
    assert_eq!((after.borda, after.votes), (before.borda, before.votes + 100.0));
    assert_eq!(arena.changes()?.len(), 1);
    Ok(())
}

#[test]
fn a_change_between_two_arms_that_meet_only_each_other_clears_both() -> Result<()> {
    let arena = arena(&["a", "b", "c", "d"], 0)?;
    let history = "winner,loser,count\na,c,900\nc,a,100\nb,c,900\nc,b,100\na,b,500\nb,a,500\n";
    let options = PreferenceOptions::new();
    arena.observe_log(&read_preferences(history.as_bytes(), &options)?, None)?;
    // If `a` were always on the left, a favoured side would explain its wins.
    for [left, right] in [["a", "b"], ["b", "a"]].repeat(100) {
        if arena.changes()?.is_empty() {
            arena.observe(None, left, right, Vote::Winner("a"))?;
        }
    }
    assert_eq!(arena.changes()?.len(), 1);
    let change = arena.changes()?.remove(0);
    assert_eq!((&*change.arm, change.other.as_deref()), ("b", Some("a")));
    assert!((change.before - 0.5).abs() < 0.02 && change.after == 0.0 && change.votes > 30);
    // Only the votes that revealed it are left, so `c` is level with `d`, which never had one.
    let arms = arena.ranking(None)?.arms;
    assert!(arms[0].name == "a" && arms[3].name == "b", "{arms:?}");
    assert!((arms[1].borda - arms[2].borda).abs() < 1e-12, "{arms:?}");
    Ok(())
}
