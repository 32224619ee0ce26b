//! A stored arena that has the kinds of event which came with format 2.

use std::fs;
use std::time::{Duration, UNIX_EPOCH};

use advmdp_arena::mdp_core::Result;
use advmdp_arena::{Arena, ArenaOptions, Share, Vote, Votes};

use crate::logs::warm_start;
use crate::{exported, fixture, reopen};

const NAME: &str = "2-events";

#[test]
fn its_voters_shares_states_and_logged_changes_open_whole() -> Result<()> {
    let folder = crate::scratch()?;
    let path = folder.path().join("a.db");
    fs::copy(fixture(NAME, "db"), &path)?;
    let arena = reopen(&path)?;
    assert_eq!(exported(&arena)?, fs::read_to_string(fixture(NAME, "txt"))?);
    assert!(arena.states()?.contains(&"fr".to_owned()));
    assert_eq!(arena.shares()?, [("late".to_owned(), Share::new().most(0.5))]);
    let [change] = &arena.changes()?[..] else { panic!("{:?}", arena.changes()) };
    let day = |day: u64| UNIX_EPOCH + Duration::from_secs(1_725_148_800 + (day - 1) * 86_400);
    assert!((day(20)..=day(21)).contains(&change.time), "{change:?}");
    assert!((change.after - change.before).abs() > 0.3, "{change:?}");
    assert_eq!(arena.reinstate(&Votes::new().voter("out"))?, 1);
    assert_eq!(arena.retract(&Votes::new().voter("back"))?, 1);
    Ok(())
}

/// It never replaces a fixture.
#[test]
#[ignore = "writes the fixture if it is missing"]
fn write_missing_fixture() -> Result<()> {
    assert!(!fixture(NAME, "db").exists());
    let arena = Arena::in_memory(&ArenaOptions::new().arms(&["a", "b"]))?;
    let day = |day| {
        let wins = if day < 20 { 32 } else { 8 };
        format!("2024-09-{day:02},a,b,{wins}\n2024-09-{day:02},b,a,{}\n", 40 - wins)
    };
    let rows = String::from_iter((1..26).map(day));
    warm_start(&arena, &format!("date,winner,loser,count\n{rows}"))?;
    arena.add("late")?;
    arena.set_share("late", Share::new().most(0.5))?;
    arena.add_state("fr")?;
    for voter in ["out", "back"] {
        arena.observe_by(Some(voter), Some("fr"), "a", "late", Vote::Tie)?;
        arena.retract(&Votes::new().voter(voter))?;
    }
    arena.reinstate(&Votes::new().voter("back"))?;
    fs::write(fixture(NAME, "txt"), exported(&arena)?)?;
    arena.backup(fixture(NAME, "db"))
}
