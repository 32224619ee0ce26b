//! An arena's calls beside bare SQLite commits, and a large arena beside a small one.

use std::path::Path;

use advmdp_arena::{Arena, ArenaOptions, Context, Vote};
use mdp_core::{Error, Random, Result, Stream};
use rusqlite::Connection;

use super::Row;
use super::measure::{peak_bytes, side_by_side};

const CALLS: usize = 500;

fn failed(cause: rusqlite::Error) -> Error {
    Error::invalid(cause.to_string())
}

fn open(path: &Path) -> Result<Arena> {
    let arms: Vec<String> = (0..15).map(|arm| format!("model-{arm:02}")).collect();
    Arena::open(path, &ArenaOptions::new().arms(&arms))
}

fn serve(arena: &Arena, votes: usize, random: &mut Random) -> Result<()> {
    for _ in 0..votes {
        let ask = arena.ask(&Context::new())?;
        let left_wins = random.chance(if ask.left < ask.right { 0.6 } else { 0.4 });
        arena.vote(&ask.ticket, Vote::Winner(if left_wins { &ask.left } else { &ask.right }))?;
    }
    Ok(())
}

/// Makes an arena of `votes` votes. All but the last few go straight into its table, to save their syncs.
fn fill(path: &Path, votes: usize, random: &mut Random) -> Result<()> {
    drop(open(path)?);
    let insert = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
        INSERT INTO events (time, kind, state, left_arm, right_arm, duels, wins)
        SELECT i, 'observe', 'start', format('model-%02d', i % 15), format('model-%02d', (i % 15 + 1 + i % 14) % 15), 1, i / 210 % 2 FROM n";
    Connection::open(path)
        .and_then(|file| file.execute(insert, [votes as i64 - 100]))
        .map_err(failed)?;
    serve(&open(path)?, 100, random)
}

pub(super) fn rows() -> Result<Vec<Row>> {
    // The system's folder for temporary files may be in memory, where a sync is free.
    let folder = tempfile::tempdir_in(std::env::current_exe()?.with_file_name(""))?;
    let (path, random) =
        (|name| folder.path().join(name), &mut Random::new(0, Stream::Environment));
    let (arena, bare) =
        (open(&path("arena.db"))?, Connection::open(path("bare.db")).map_err(failed)?);
    let set_up = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; CREATE TABLE t (value)";
    bare.execute_batch(set_up).map_err(failed)?;
    let mut insert = bare.prepare("INSERT INTO t VALUES (1)").map_err(failed)?;
    let commits = || (0..2 * CALLS).try_for_each(|_| insert.execute([]).map(drop)).map_err(failed);
    let calls = side_by_side(9, || serve(&arena, CALLS, random), commits)?;

    let (large, small) = (path("large.db"), path("small.db"));
    fill(&large, 1_000_000, random)?;
    fill(&small, 10_000, random)?;
    let opening = side_by_side(30, || open(&large), || open(&small))?;
    let [many, few] = [&large, &small]
        .map(|path| peak_bytes(|| open(path).and_then(|arena| serve(&arena, 200, random))));
    many.0.and(few.0)?;
    Ok(vec![
        Row::within(
            "an `Arena`'s ask and its vote, among 15 arms",
            "two bare SQLite commits, as durable",
            calls.map(|time| time / CALLS as f64),
            3.0,
        ),
        Row::within("opening an `Arena` of 10⁶ votes", "one of 10⁴", opening, 2.0),
        Row::memory(
            "opening and using it, apart from SQLite's cache of 2 MB",
            many.1 / few.1,
            "× that of 10⁴ votes",
            1.1,
        ),
    ])
}
