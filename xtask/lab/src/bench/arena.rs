//! An arena's calls beside bare SQLite commits, and a large arena beside a small one.

use std::path::Path;

use advmdp_arena::{Arena, ArenaOptions, Context, Vote};
use mdp_core::{Error, Random, Result, Stream};
use preference::PreferenceModel;
use rusqlite::Connection;

use super::Row;
use super::measure::{peak_bytes, side_by_side};

const CALLS: usize = 100;

fn failed(cause: rusqlite::Error) -> Error {
    Error::invalid(cause.to_string())
}

fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{prefix}-{number:02}")).collect()
}

/// An arena of 15 arms.
fn open(path: &Path, states: usize) -> Result<Arena> {
    let options = ArenaOptions::new().arms(&numbered("model", 15)).seed(0);
    Arena::open(path, &options.states(&numbered("state", states)))
}

fn serve(arena: &Arena, votes: usize, random: &mut Random) -> Result<()> {
    for _ in 0..votes {
        let ask = arena.ask(&Context::new().state("state-00"))?;
        let left_wins = random.chance(if ask.left < ask.right { 0.6 } else { 0.4 });
        arena.vote(&ask.ticket, Vote::Winner(if left_wins { &ask.left } else { &ask.right }))?;
    }
    Ok(())
}

/// Makes an arena of `votes` votes. All but the last few go straight into its table, to save their syncs.
fn fill(path: &Path, states: usize, votes: usize, random: &mut Random) -> Result<()> {
    drop(open(path, states)?);
    let insert = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
        INSERT INTO events (time, kind, state, left_arm, right_arm, duels, wins)
        SELECT i, 'observe', format('state-%02d', i % ?2), format('model-%02d', i % 15), format('model-%02d', (i % 15 + 1 + i % 14) % 15), 1, i / 210 % 2 FROM n";
    Connection::open(path)
        .and_then(|file| file.execute(insert, [votes as i64 - 100, states as i64]))
        .map_err(failed)?;
    serve(&open(path, states)?, 100, random)
}

/// The time of an ask and its vote, and that of two bare commits in a journal mode.
fn calls(folder: &Path, mode: &str, random: &mut Random) -> Result<[f64; 2]> {
    let arena = open(&folder.join("arena.db"), 1)?;
    let bare = Connection::open(folder.join(mode)).map_err(failed)?;
    let set_up = format!(
        "PRAGMA journal_mode = {mode}; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; CREATE TABLE t (value)"
    );
    bare.execute_batch(&set_up).map_err(failed)?;
    let mut insert = bare.prepare("INSERT INTO t VALUES (1)").map_err(failed)?;
    let commits = || (0..2 * CALLS).try_for_each(|_| insert.execute([]).map(drop)).map_err(failed);
    let times = side_by_side(9, || serve(&arena, CALLS, random), commits)?;
    Ok(times.map(|time| time / CALLS as f64))
}

/// The time to make an arena of the most arms and ask once, and that of one fit.
fn most_arms(folder: &Path) -> Result<[f64; 2]> {
    let options = ArenaOptions::new().arms(&numbered("model", PreferenceModel::ARMS));
    let make = || {
        let folder = tempfile::tempdir_in(folder)?;
        Arena::open(folder.path().join("arena.db"), &options)?.ask(&Context::new())
    };
    side_by_side(3, make, || Ok(PreferenceModel::new(PreferenceModel::ARMS)?.fit().arms()))
}

/// The time of an ask and its vote among so many `arms` and `states`, and that among 15 arms in 1 state.
/// Each of the states has had about 5 votes.
fn at_the_limit(folder: &Path, arms: usize, states: usize, calls: usize) -> Result<[f64; 2]> {
    let folder = tempfile::tempdir_in(folder)?;
    let [large, small] = ["large.db", "small.db"].map(|name| folder.path().join(name));
    let options = ArenaOptions::new().arms(&numbered("model", arms)).seed(0);
    let options = options.states(&numbered("state", states));
    drop(Arena::open(&large, &options)?);
    let random = &mut Random::new(0, Stream::Environment);
    fill(&large, states, 1000.max(5 * states), random)?;
    fill(&small, 1, 1000, random)?;
    let [large, small] = [reopen(&large)?, reopen(&small)?];
    let other = &mut random.clone();
    let times = side_by_side(3, || serve(&large, calls, random), || serve(&small, calls, other))?;
    Ok(times.map(|time| time / calls as f64))
}

fn reopen(path: &Path) -> Result<Arena> {
    Arena::open(path, &ArenaOptions::new())
}

pub(super) fn rows() -> Result<Vec<Row>> {
    // The system's folder for temporary files may be in memory, where a sync is free.
    let folder = tempfile::tempdir_in(std::env::current_exe()?.with_file_name(""))?;
    let folder = folder.path();
    let random = &mut Random::new(0, Stream::Environment);
    let with_journal = calls(folder, "PERSIST", random)?;
    let with_log = calls(folder, "WAL", random)?;

    let [large, small] = ["large.db", "small.db"].map(|name| folder.join(name));
    fill(&large, 1, 1_000_000, random)?;
    fill(&small, 1, 10_000, random)?;
    let opening = side_by_side(30, || open(&large, 1), || open(&small, 1))?;
    let mut peak = |path| {
        let (served, bytes) = peak_bytes(|| serve(&open(path, 1)?, 200, random));
        served.map(|()| bytes)
    };
    let memory = peak(&large)? / peak(&small)?;

    let [busy, quiet] = ["busy.db", "quiet.db"].map(|name| folder.join(name));
    fill(&busy, 4000, 50_000, random)?;
    fill(&quiet, 4000, 1000, random)?;
    let segmented = side_by_side(5, || open(&busy, 4000), || open(&quiet, 4000))?;

    let call = "an `Arena`'s ask and its vote, among 15 arms";
    Ok(vec![
        Row::within(
            call,
            "two bare SQLite commits, with the same journal and syncs",
            with_journal,
            3.0,
        ),
        Row::within(call, "two with a write-ahead log, which a reader can lose", with_log, 3.0)
            .without_target(),
        Row::within(
            "an `Arena`'s ask and its vote among 512 arms, with its share of the fits",
            "among 15 arms",
            at_the_limit(folder, PreferenceModel::ARMS, 1, 512)?,
            10.0,
        ),
        Row::within(
            "an `Arena`'s ask and its vote in one of 10,000 segments",
            "with no segments",
            at_the_limit(folder, 15, 10_000, CALLS)?,
            3.0,
        ),
        Row::within(
            "making an `Arena` of 512 arms, and its first ask",
            "one fit",
            most_arms(folder)?,
            5.0,
        ),
        Row::within(
            "opening an `Arena` of 50,000 votes in 4,000 states",
            "one of 1,000 votes",
            segmented,
            2.0,
        ),
        Row::within("opening an `Arena` of 10⁶ votes", "one of 10⁴", opening, 2.0),
        Row::memory(
            "opening and using it, apart from SQLite's cache of 2 MB",
            memory,
            "× that of 10⁴ votes",
            1.1,
        ),
    ])
}
