//! Exports, tickets and warm starts.

use std::collections::BTreeSet;
use std::fs;
use std::time::{Duration, UNIX_EPOCH};

use advmdp_arena::advmdp_formats::{PreferenceOptions, Rereader, read_preferences};
use advmdp_arena::mdp_core::Result;
use advmdp_arena::{Arena, ArenaOptions, Context, Ranking, Vote, Votes, read_votes};

use crate::{exported, fixture, random, refusal, reopen, sql};

#[test]
fn an_export_reads_back_exactly_and_has_the_tickets() -> Result<()> {
    let arms = ["=x", "-1", "@cf/llama", "'quoted", "''", "+a, \"b\"", "left", "tie", "1.0", "#1"];
    let states = ["-5", "1.0", "en"];
    let options = ArenaOptions::new().arms(&arms).states(&states).seed(0);
    let arena = Arena::in_memory(&options)?;
    // What segments share depends on the order of their votes, so the scores are compared without them.
    let pooled_options = options.clone().pool_all();
    let pooled = Arena::in_memory(&pooled_options)?;
    let mut tickets = Vec::new();
    for number in 0..300 {
        let ask = arena.ask(&Context::new().state(states[number % 3]))?;
        let votes = [Vote::Winner(&ask.left), Vote::Winner(&ask.right), Vote::Tie, Vote::NoAnswer];
        arena.vote(&ask.ticket, votes[number % 4])?;
        pooled.observe(None, &ask.left, &ask.right, votes[number % 4])?;
        tickets.push(ask.ticket);
    }
    let log = exported(&arena)?;
    assert!(log.lines().skip(1).map(|line| line.rsplit(',').next().unwrap()).eq(&tickets));

    let resaved = format!("\u{feff}{}", log.replace('\n', "\r\n"));
    let with_semicolons = log.replace(',', ";").replace("+a; ", "+a, ");
    let (header, rows) = log.split_once('\n').unwrap();
    let titled = format!("Our arena\n\n{}\n{rows}", header.to_uppercase());
    let moved = |line: &str| {
        let (rest, ticket) = line.rsplit_once(',').unwrap();
        format!("{ticket},{}\n", rest.split_once(',').unwrap().1)
    };
    let reordered: String = log.lines().map(moved).collect();
    for text in [&log, &resaved, &with_semicolons, &titled, &reordered] {
        let warm = Arena::in_memory(&options)?;
        let read = read_preferences(text.as_bytes(), &PreferenceOptions::new())?;
        assert_eq!(warm.observe_log(&read, None)?, [""; 0]);
        let same = |ranking: &Ranking, name: &str| {
            ranking.arms.iter().find(|arm| arm.name == name).cloned().unwrap()
        };
        for state in states {
            let warm = warm.ranking(Some(state))?;
            let arms = arena.ranking(Some(state))?.arms;
            assert!(arms.iter().all(|arm| same(&warm, &arm.name).votes == arm.votes));
        }
        let warm = Arena::in_memory(&pooled_options)?;
        warm.observe_log(&read, None)?;
        let warm = warm.ranking(None)?;
        // The scales are learned as the votes come in, so a fit of all at once differs a little.
        for arm in pooled.ranking(None)?.arms {
            let warm = same(&warm, &arm.name);
            assert!((warm.borda - arm.borda).abs() < 0.02, "{warm:?}, {arm:?}");
        }
    }
    let other = read_preferences(&b"winner,loser\n'tis,b"[..], &PreferenceOptions::new())?;
    assert_eq!(other.arms(), ["'tis", "b"]);
    Ok(())
}

#[test]
fn an_export_that_fails_leaves_the_last_one() -> Result<()> {
    let folder = crate::scratch()?;
    let path = |name| folder.path().join(name);
    let arena = Arena::open(path("a.db"), &ArenaOptions::new().arms(&["a", "b"]))?;
    arena.observe(None, "a", "b", Vote::Tie)?;
    arena.observe(None, "a", "b", Vote::Tie)?;
    arena.export_to(path("log.csv"))?;
    let before = fs::read(path("log.csv"))?;
    sql(&path("a.db"), "UPDATE events SET state = NULL WHERE id = 3");
    assert!(arena.export_to(path("log.csv")).is_err());
    assert_eq!(fs::read(path("log.csv"))?, before);
    Ok(())
}

#[test]
fn by_default_neither_a_ticket_nor_another_arena_tells_the_sides() -> Result<()> {
    let asks = || -> Result<Vec<_>> {
        let arena = Arena::in_memory(&ArenaOptions::new().arms(&["a", "b"]))?;
        (0..100).map(|_| arena.ask(&Context::new())).collect()
    };
    let [ours, theirs] = [asks()?, asks()?];
    assert!(ours.iter().zip(&theirs).any(|(our, their)| our.left != their.left));
    let starts: BTreeSet<&str> = ours.iter().chain(&theirs).map(|ask| &ask.ticket[..14]).collect();
    assert_eq!(starts.len(), 200);
    assert!(!ours.is_sorted_by_key(|ask| &ask.ticket));
    Ok(())
}

#[test]
fn the_same_log_counts_once_even_if_format_1_counted_it() -> Result<()> {
    let folder = crate::scratch()?;
    let path = folder.path().join("a.db");
    fs::write(&path, fs::read(fixture(1, "db"))?)?;
    let read = |text: &str| read_preferences(text.as_bytes(), &PreferenceOptions::new());
    let log = read("winner,loser,count\n1.2,-1,3\n1.2,0,150")?;
    let votes = |state| -> Result<f64> {
        let arms = reopen(&path)?.ranking(Some(state))?.arms;
        Ok(arms.iter().find(|arm| arm.name == "1.2").unwrap().votes)
    };
    for _ in 0..2 {
        reopen(&path)?.observe_log(&log, Some("shop"))?;
        reopen(&path)?.observe_log(&log, Some("home"))?;
        assert_eq!([votes("shop")?, votes("home")?], [165.0, 63.0 + 153.0]);
    }
    reopen(&path)?.observe_log(&read("winner,loser\n1.2,0")?, Some("shop"))?;
    assert_eq!(votes("shop")?, 166.0);
    Ok(())
}

#[test]
fn a_ranking_of_the_file_and_a_warm_start_know_of_a_leader_that_degraded() -> Result<()> {
    let folder = crate::scratch()?;
    let path = folder.path().join("a.db");
    let options = ArenaOptions::new().arms(&["fallen", "good", "fair", "poor"]).seed(0);
    let arena = Arena::in_memory(&options)?;
    let random = &mut random(0);
    for number in 0..1200 {
        let fallen = if number < 1000 { 2.5 } else { -1.0 };
        let arms = [("fallen", fallen), ("good", 1.0), ("fair", 0.0), ("poor", -1.0)];
        let mut pair = [arms[number % 2], arms[number % 2 + 1 + random.below(3 - number % 2)]];
        pair.rotate_left(random.below(2));
        let [(left, of_left), (right, of_right)] = pair;
        let winner = if random.chance(crate::beats(of_left, of_right)) { left } else { right };
        arena.observe(None, left, right, Vote::Winner(winner))?;
    }
    assert_eq!(arena.ranking(None)?.arms[0].name, "good");
    arena.backup(&path)?;
    sql(&path, "UPDATE events SET time = 1700000000000 + 1000 * id; DELETE FROM snapshot");
    let log = exported(&reopen(&path)?)?;

    let plain = PreferenceOptions::new();
    let dated = PreferenceOptions::new().time("time".into()).windows(100);
    for (votes, leader) in [
        (read_votes(&path, &plain)?, "good"),
        (read_votes(&path, &dated)?, "good"),
        (read_preferences(log.as_bytes(), &dated)?, "good"),
        (read_preferences(log.as_bytes(), &plain)?, "fallen"),
    ] {
        let warm = Arena::in_memory(&options)?;
        warm.observe_log(&votes, None)?;
        assert_eq!(warm.ranking(None)?.arms[0].name, leader);
    }
    let votes = read_votes(&path, &plain)?;
    assert_eq!(votes.arms()[votes.standings(None)?.order()[0].index()], "good");
    assert!(votes.notes().iter().any(|note| note.contains("changes that the arena has noticed")));

    let warm = Arena::in_memory(&options)?;
    warm.observe_log(&read_preferences(log.as_bytes(), &dated)?, None)?;
    assert!(warm.has_counted(&read_preferences(log.as_bytes(), &plain)?, None)?);
    Ok(())
}

#[test]
fn a_warm_start_tells_a_favoured_side_from_a_better_arm() -> Result<()> {
    let log = "left,right,winner,count\na,b,a,600\na,b,b,400\nb,a,b,140\nb,a,a,60";
    let arena = Arena::in_memory(&ArenaOptions::new().arms(&["a", "b"]))?;
    arena.observe_log(&read_preferences(log.as_bytes(), &PreferenceOptions::new())?, None)?;
    assert_eq!(arena.ranking(None)?.arms[0].name, "b");
    Ok(())
}

pub(crate) fn warm_start(arena: &Arena, log: &str) -> Result<Vec<String>> {
    let read = &mut |options: &PreferenceOptions| read_preferences(log.as_bytes(), options);
    arena.observe_log(&Rereader::new(read, false).for_warm_start(&PreferenceOptions::new())?, None)
}

#[test]
fn a_warm_start_keeps_the_voters_and_the_dates() -> Result<()> {
    let options = ArenaOptions::new().arms(&["a", "b"]);
    let arena = Arena::in_memory(&options)?;
    let header = "Date,User ID,prompt,left,right,winner";
    let rows = "9/13/2024 8:30,u6,p,a,b,tie\n9/1/2024,u6,q,b,a,b\n9/2/2024,u7,q,a,b,a";
    warm_start(&arena, &format!("{header}\n{rows}"))?;
    let expected = "time,state,left,right,winner,count,step,probability,ticket,voter
2024-09-01T00:00:00.000Z,,b,a,left,1,,,,u6
2024-09-02T00:00:00.000Z,,a,b,left,1,,,,u7
2024-09-13T08:30:00.000Z,,a,b,tie,1,,,,u6
";
    assert_eq!(exported(&arena)?, expected);
    assert_eq!(arena.retract(&Votes::new().voter("u6"))?, 2);
    let without = Arena::in_memory(&options)?;
    warm_start(&without, &format!("{header}\n2024-09-02,u7,q,a,b,a"))?;
    assert_eq!(arena.ranking(None)?, without.ranking(None)?);
    let tenth = UNIX_EPOCH + Duration::from_secs(1_725_926_400);
    assert_eq!(arena.reinstate(&Votes::new().since(tenth))?, 1);

    let folder = crate::scratch()?;
    arena.backup(folder.path().join("a.db"))?;
    let copy = Arena::in_memory(&options)?;
    copy.observe_log(&read_votes(folder.path().join("a.db"), &PreferenceOptions::new())?, None)?;
    assert_eq!(copy.retract(&Votes::new().voter("u7"))?, 1);

    let nameless = Arena::in_memory(&options)?;
    warm_start(&nameless, "tstamp,winner,loser\n1725926400000,a,b\n1725148800000,a,b")?;
    assert_eq!(nameless.retract(&Votes::new().until(tenth))?, 1);
    let segmented = Arena::in_memory(&options.states(&["en", "de"]))?;
    assert!(refusal(warm_start(&segmented, "winner,loser\na,b")).contains("with `by`"));
    Ok(())
}

#[test]
fn the_changes_in_a_log_are_listed_with_its_dates() -> Result<()> {
    let folder = crate::scratch()?;
    let path = folder.path().join("a.db");
    let arena = Arena::open(&path, &ArenaOptions::new().arms(&["a", "b"]))?;
    let day = |day| {
        let wins = if day < 20 { 32 } else { 8 };
        format!("2024-09-{day:02},a,b,{wins}\n2024-09-{day:02},b,a,{}\n", 40 - wins)
    };
    warm_start(
        &arena,
        &format!("date,winner,loser,count\n{}", String::from_iter((1..26).map(day))),
    )?;
    let [change] = &arena.changes()?[..] else { panic!("{:?}", arena.changes()) };
    let days = (change.time.duration_since(UNIX_EPOCH).unwrap().as_secs() - 1_725_148_800) / 86_400;
    assert!(days == 19 || days == 20, "{change:?}");
    assert_eq!(change.arm == "a", change.after < change.before);
    assert!((change.after - change.before).abs() > 0.3 && change.votes > 5, "{change:?}");
    assert_eq!(reopen(&path)?.changes()?, arena.changes()?);
    Ok(())
}
