//! An arena as a service uses it.

mod answers;
mod choices;
mod control;
mod events;
mod file;
mod logs;
mod mishaps;
mod property;

use std::path::{Path, PathBuf};

use advmdp_arena::mdp_core::{Random, Result, Stream};
use advmdp_arena::{Arena, ArenaOptions, Ask, Context, Engine, Vote};
use rusqlite::Connection;

/// An arm is called by its Bradley–Terry strength, and anything after a space.
fn strength(arm: &str) -> f64 {
    arm.split(' ').next().unwrap().parse().unwrap()
}

fn beats(left: f64, right: f64) -> f64 {
    1.0 / (1.0 + libm::exp(right - left))
}

fn vote(arena: &Arena, ask: &Ask, random: &mut Random) -> Result<()> {
    let left_wins = random.chance(beats(strength(&ask.left), strength(&ask.right)));
    arena.vote(&ask.ticket, Vote::Winner(if left_wins { &ask.left } else { &ask.right }))
}

fn serve(arena: &Arena, context: &Context, votes: usize, random: &mut Random) -> Result<Vec<Ask>> {
    let served = |_| arena.ask(context).and_then(|ask| vote(arena, &ask, random).map(|()| ask));
    (0..votes).map(served).collect()
}

fn random(seed: u64) -> Random {
    Random::new(seed, Stream::Environment)
}

fn engine(arms: &[impl AsRef<str>], seed: u64) -> Result<Engine> {
    Engine::new(&ArenaOptions::new().arms(arms).seed(seed))
}

/// The sizes of the batches in which so many `asks` are made, which grow to save on plans.
fn batches(asks: usize) -> impl Iterator<Item = usize> {
    let mut made = 0;
    std::iter::from_fn(move || {
        let count = (1 + made / 16).min(100).min(asks - made);
        made += count;
        (count > 0).then_some(count)
    })
}

/// An engine's ask, after its vote.
struct Played {
    arms: [usize; 2],
    probability: f64,
}

/// Makes so many `asks`, whose `outcome` may be that there is no vote.
fn play(
    engine: &mut Engine,
    asks: usize,
    mut outcome: impl FnMut([usize; 2]) -> Option<bool>,
) -> Result<Vec<Played>> {
    let mut played = Vec::new();
    for count in batches(asks) {
        for shown in engine.ask(&Context::new(), count)? {
            played.push(Played { arms: shown.arms, probability: shown.probability });
            if let Some(left_wins) = outcome(shown.arms) {
                engine.vote(shown, f64::from(left_wins), None)?;
            }
        }
    }
    Ok(played)
}

/// Voters who go by the strengths that the `arms` are called by.
fn by_name(
    arms: &[impl AsRef<str>],
    random: &mut Random,
) -> impl FnMut([usize; 2]) -> Option<bool> {
    let strengths = Vec::from_iter(arms.iter().map(|arm| strength(arm.as_ref())));
    move |[left, right]| Some(random.chance(beats(strengths[left], strengths[right])))
}

fn shown(asks: &[Ask], arm: &str) -> usize {
    asks.iter().filter(|ask| ask.left == arm || ask.right == arm).count()
}

fn exported(arena: &Arena) -> Result<String> {
    let mut log = Vec::new();
    arena.export(&mut log).map(|()| String::from_utf8(log).unwrap())
}

/// Votes on `asks`, of which `leader` wins four in five.
fn favour(arena: &Arena, leader: &str, asks: impl Iterator<Item = Result<Ask>>) -> Result<()> {
    asks.enumerate().try_for_each(|(number, ask)| {
        let ask = ask?;
        let other = if ask.left == leader { &ask.right } else { &ask.left };
        arena.vote(&ask.ticket, Vote::Winner(if number % 5 < 4 { leader } else { other }))
    })
}

/// A folder in memory where there is one, since syncs would take most of these tests' time.
fn scratch() -> std::io::Result<tempfile::TempDir> {
    tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir())
}

fn reopen(path: &Path) -> Result<Arena> {
    Arena::open(path, &ArenaOptions::new())
}

/// The message of a call that must fail.
fn refusal<T: std::fmt::Debug>(result: Result<T>) -> String {
    result.unwrap_err().to_string()
}

/// Runs statements on a file, as another program would.
fn sql(path: &Path, statements: &str) {
    Connection::open(path).unwrap().execute_batch(statements).unwrap();
}

/// The events in a file that meet a condition.
fn count(path: &Path, condition: &str) -> usize {
    let query = format!("SELECT count(*) FROM events WHERE {condition}");
    Connection::open(path).unwrap().query_row(&query, [], |row| row.get::<_, u32>(0)).unwrap()
        as usize
}

fn fixture(format: impl std::fmt::Display, extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/arena-{format}.{extension}"))
}
