//! How time and memory grow with each dimension of a job, against the powers that are allowed.

use advmdp_experiment::{Catalogue, Experiment, RunOptions};
use advmdp_formats::{PreferenceOptions, read_mdp, read_preferences};
use advmdp_ranking::Ranking;
use mdp_core::{
    Agent, Error, Feedback, Layout, LearnerKind, Options, Random, Result, Setting, Stream, ensure,
};

use super::measure::{duration, peak_bytes, side_by_side};

/// A larger job misses the caches more often, so a power may pass its limit by log₁₀ 2.
const CACHES: f64 = 0.3;

pub(super) const OPENING: &str = "\
Each job runs at a usual size, and then with one of its sizes made ten times as large. The table has the \
power of that size in the job's time and in its peak memory: 1 means that the cost grew tenfold, and 2 a \
hundredfold. A larger job misses the caches more often, so a power counts as too high only if it is over the \
allowed one by 0.3, which is a factor of 2. Every episode is played.";

type Job = Box<dyn Fn() -> Result<()>>;

/// The highest powers that some jobs' costs may have.
struct Allowed {
    /// The jobs' names, with commas between them.
    jobs: &'static str,
    /// A power for each dimension, in the order of the job's row.
    powers: &'static [f64],
}

/// A learner's dimensions are the episodes, the horizon, the width, and the actions or arms.
const ALLOWED: &[Allowed] = &[
    Allowed { jobs: "`uniform`, `ad-ftrl`, `ad-md`", powers: &[1.0, 1.0, 1.0, 1.0] },
    // `open-loop-exp3` stores the sequences that it has played, and short ones share most of their steps.
    Allowed {
        jobs: "`o-reps`, `context-tracker`, `open-loop-exp3`",
        powers: &[1.0, 1.5, 1.0, 1.0],
    },
    // It plans over all pairs whenever one pair's count has grown by an eighth, which makes the squares.
    Allowed { jobs: "`ucbvi`", powers: &[1.0, 2.0, 2.0, 2.0] },
    Allowed { jobs: "`psrl`", powers: &[1.0, 1.0, 2.0, 1.0] },
    Allowed { jobs: "`uob-reps`, `dilated-bonus`", powers: &[1.0, 2.0, 3.0, 1.0] },
    Allowed {
        jobs: "`soft-backup`, `policy-optimization`, `dueling-exp3`, `rex3`, `rucb`, `rmed`, \
               `double-thompson`",
        powers: &[1.0, 1.0, 1.0, 2.0],
    },
    Allowed { jobs: "`global`, `explore-then-commit`", powers: &[1.0, 2.0, 2.0, 2.0] },
    Allowed {
        jobs: "`policy-optimization` with unknown transitions",
        powers: &[1.0, 2.0, 3.0, 2.0],
    },
    Allowed {
        jobs: "`tracker`, `tracker` with unknown transitions, `thompson`",
        powers: &[1.0, 1.0, 1.0, 3.0],
    },
    Allowed {
        jobs: "a log in CSV, a log in JSON, ballots, ballots with `unranked`",
        powers: &[1.0, 2.0],
    },
    Allowed { jobs: "`rank`", powers: &[1.0, 3.0] },
    Allowed { jobs: "a matrix", powers: &[2.0] },
    Allowed { jobs: "an MDP's table", powers: &[1.0, 1.0] },
    Allowed {
        jobs: "`schedule = \"phases\"`, `schedule = \"cycle\"`, `schedule = \"random\"`",
        powers: &[1.0, 1.0],
    },
];

/// The powers that the job called `name` may have, by dimension.
fn allowed(name: &str) -> Result<&'static [f64]> {
    let entry = ALLOWED.iter().find(|entry| entry.jobs.split(", ").any(|job| job == name));
    let missing = || Error::invalid(format!("`ALLOWED` has no powers for {name}"));
    entry.map(|entry| entry.powers).ok_or_else(missing)
}

/// One job's lines of the table. A dimension of size 1 is one that the job doesn't have.
fn row<const N: usize>(
    name: &str,
    usual: [(&str, usize); N],
    job: impl Fn([usize; N]) -> Job,
) -> Result<String> {
    let sizes = usual.map(|(_, size)| size);
    let limits = allowed(name)?;
    ensure!(limits.len() == N, "`ALLOWED` has {} powers for {name}, not {N}", limits.len());
    let small = job(sizes);
    let mut lines = String::new();
    for (at, ((dimension, size), limit)) in usual.into_iter().zip(limits).enumerate() {
        if size == 1 {
            continue;
        }
        let large =
            job(std::array::from_fn(|other| sizes[other] * if other == at { 10 } else { 1 }));
        let [long, short] = side_by_side(3, &large, &small)?;
        let time = libm::log10(long / short).max(0.0);
        let memory = libm::log10(peak_bytes(&large).1 / peak_bytes(&small).1).max(0.0);
        let verdict = if time.max(memory) <= limit + CACHES { "met" } else { "**missed**" };
        let job =
            if lines.is_empty() { format!("{name} | {}", duration(short)) } else { "|".into() };
        lines += &format!(
            "| {job} | {dimension} ({size}) | {time:.1} | {memory:.1} | {limit} | {verdict} |\n"
        );
    }
    print!("{lines}");
    Ok(lines)
}

fn experiment(toml: String) -> Job {
    Box::new(move || {
        Experiment::from_toml(&format!("fast_forward = false\n{toml}"), "", &Catalogue::new())?
            .run(&RunOptions::new().threads(1))
            .map(drop)
    })
}

fn learner(kind: &LearnerKind, keys: &str) -> Result<String> {
    let is_duels = kind.feedback() == Some(Feedback::Duels);
    let two_steps = Setting::known_transitions(
        &mdp_core::Mdp::uniform(&Layout::grid(2, 1, 4)?)?,
        kind.feedback().unwrap_or(Feedback::Losses),
    )?;
    let steps = if Agent::new(kind, &two_steps, &Options::new(), 0).is_ok() { 10 } else { 1 };
    let (environment, choices) =
        if is_duels { ("random-preference", "arms") } else { ("random-loss", "actions") };
    let name = format!(
        "`{}`{}",
        kind.name(),
        if keys.is_empty() { "" } else { " with unknown transitions" }
    );
    row(
        &name,
        [("episodes", 10_000), ("horizon", steps), ("width", steps.min(4)), (choices, 4)],
        |[episodes, horizon, width, count]| {
            experiment(format!(
            "episodes = {episodes}\nseeds = 1\nlearner = [{{ kind = '{}'{keys} }}]
            environment = {{ kind = '{environment}', horizon = {horizon}, width = {width}, {choices} = {count} }}",
            kind.name()
        ))
        },
    )
}

/// `count` lines after `head`, each from seeded draws.
fn text(head: &str, count: usize, mut line: impl FnMut(usize, &mut Random) -> String) -> String {
    let random = &mut Random::new(0, Stream::Instance);
    (0..count).fold(head.to_owned(), |text, number| text + &line(number, random) + "\n")
}

fn duel(arms: usize, random: &mut Random) -> (usize, usize, &'static str) {
    let left = random.below(arms);
    (left, (left + 1 + random.below(arms - 1)) % arms, ["left", "right"][random.below(2)])
}

fn log([rows, arms]: [usize; 2]) -> String {
    text("left,right,winner,time\n", rows, |time, random| {
        let (left, right, winner) = duel(arms, random);
        format!("a{left},a{right},{winner},{time}")
    })
}

fn reading(text: String, options: PreferenceOptions) -> Job {
    Box::new(move || read_preferences(text.as_bytes(), &options).map(drop))
}

fn readers() -> Result<String> {
    let (plain, of_log) = (PreferenceOptions::new, [("rows", 20_000), ("arms", 30)]);
    let json = |[rows, arms]: [usize; 2]| {
        text("", rows, |_, random| {
            let (left, right, winner) = duel(arms, random);
            format!(r#"{{"left": "a{left}", "right": "a{right}", "winner": "{winner}"}}"#)
        })
    };
    let ballots = |[count, items]: [usize; 2]| {
        text(&format!("# NUMBER ALTERNATIVES: {items}\n"), count, |_, random| {
            let first = random.below(items);
            format!(
                "1: {}",
                Vec::from_iter((0..5).map(|place| (1 + (first + 7 * place) % items).to_string()))
                    .join(",")
            )
        })
    };
    let last = PreferenceOptions::new().unranked(advmdp_formats::Unranked::Last);
    let ranking = |sizes| -> Job {
        let text = log(sizes);
        Box::new(move || {
            Ranking::new(&read_preferences(text.as_bytes(), &plain())?, &plain(), None).map(drop)
        })
    };
    let table = |[states, actions]: [usize; 2]| -> Job {
        let text =
            text("state,action,next_state,probability,loss\n", states * actions, |pair, random| {
                format!(
                    "s{},a{},s{},1,{}",
                    pair / actions,
                    pair % actions,
                    random.below(states),
                    random.uniform()
                )
            });
        Box::new(move || read_mdp(text.as_bytes()).map(drop))
    };
    let of_ballots = [("ballots", 2000), ("items", 100)];
    Ok([
        row("a log in CSV", of_log, |sizes| reading(log(sizes), plain()))?,
        row("a log in JSON", of_log, |sizes| reading(json(sizes), plain()))?,
        row("ballots", of_ballots, |sizes| reading(ballots(sizes), plain()))?,
        row("ballots with `unranked`", of_ballots, |sizes| reading(ballots(sizes), last.clone()))?,
        row("a matrix", [("arms", 50)], |[arms]| {
            reading(text("", arms, |_, _| vec!["0.5"; arms].join(",")), plain())
        })?,
        row("an MDP's table", [("states", 2000), ("actions", 4)], table)?,
        row("`rank`", of_log, ranking)?,
    ]
    .concat())
}

fn schedule(schedule: &str) -> Result<String> {
    let votes = log([20_000, 4]);
    row(
        &format!("`schedule = \"{schedule}\"`"),
        [("episodes", 100_000), ("worlds", 100)],
        |[episodes, worlds]| {
            experiment(format!(
                "episodes = {episodes}\nseeds = 1\nlearner = [{{ kind = 'tracker' }}, {{ kind = 'uniform' }}]
            [environment]\nkind = 'files'\nschedule = '{schedule}'
            [[environment.world]]\ntime = 'time'\nwindows = {worlds}\npreferences.text = '''{votes}'''"
            ))
        },
    )
}

pub(super) fn table() -> Result<String> {
    let mut table = "| job | usual time | size that grows (from) | power in time | power in memory | allowed | verdict |\n|---|---|---|---|---|---|---|\n".to_owned();
    for kind in Catalogue::new().learners() {
        table += &learner(kind, "")?;
        if kind.keys().iter().any(|key| key.name() == "transitions") {
            table += &learner(kind, ", transitions = 'unknown'")?;
        }
    }
    table += &readers()?;
    ["phases", "cycle", "random"]
        .into_iter()
        .try_fold(table, |table, name| Ok(table + &schedule(name)?))
}
