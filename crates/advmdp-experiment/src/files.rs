//! The `files` environment: worlds from the user's own tables and logs.

use std::collections::BTreeSet;

use adversarial_dynamics::ChangingWorlds;
use advmdp_formats::{PreferenceOptions, Preferences, read_duel_mdp, read_mdp, read_preferences};
use mdp_core::support::unknown_name;
use mdp_core::{
    Error, Key, Layout, Mdp, Options, Result, Schedule, Table, Unrolled, Value, World, Worlds,
    ensure, limits,
};
use preference::duel_world;

use crate::EnvironmentKind;
use crate::environment_kind::{Prepared, horizon_key, required};
use crate::input::{Input, Inputs};

pub(crate) const NAME: &str = "files";
/// The keys of a world that name an input.
pub(crate) const INPUT_KEYS: [&str; 2] = ["mdp", "preferences"];
/// The keys of a world that say how to read its preferences.
const READING_KEYS: [&str; 9] =
    ["left", "right", "winner", "scores", "winner_is", "top", "unranked", "time", "windows"];

pub(crate) fn kind() -> EnvironmentKind {
    EnvironmentKind::preparing(NAME, prepare)
        .with_summary("Worlds from your own tables and logs, each in an `[[environment.world]]`.")
        .with_key(horizon_key())
        .with_key(Key::text("start", "The first state, or a table of states with their probabilities. By default, the state of the first row."))
        .with_key(Key::choice("schedule", &["phases", "cycle", "random"], "When each world holds; `phases` by default."))
        .with_key(Key::number("ended_loss", 0.0..=1.0, "With preferences, what each step after an early end loses. Required if there can be one."))
}

/// The keys of an `[[environment.world]]`.
#[doc(hidden)]
pub fn world_keys() -> Vec<Key> {
    vec![
        Key::text(
            "mdp",
            "The path of an MDP table, or with `preferences` a preference MDP table. Without it, the world is a dueling bandit.",
        ),
        Key::text(
            "preferences",
            "The path of a preference table, matrix, comparison log or PrefLib file. Without it, the feedback is numeric losses.",
        ),
        Key::positive(
            "weight",
            limits::EPISODES as f64,
            "Its share of the run, its episodes in a cycle, or its odds; 1 by default.",
        ),
        Key::text("left", "The log's column for one arm."),
        Key::text("right", "The log's column for the other arm."),
        Key::text("winner", "The log's column for the outcome."),
        Key::text("scores", "The log's two columns of scores, such as `\"home,away\"`."),
        Key::choice("winner_is", &["name", "side"], "How to read an outcome that could be either."),
        Key::whole(
            "top",
            2..=limits::ARMS as u64,
            "Keeps only this many of the most compared arms.",
        ),
        Key::choice(
            "unranked",
            &["skip", "last"],
            "What a ballot says about the items that it leaves out; `skip` by default.",
        ),
        Key::text("time", "The log's column of dates, for a replay."),
        Key::whole("windows", 1..=100_000, "The phases that a replay cuts the log into."),
    ]
}

/// One `[[environment.world]]`.
struct Entry<'a> {
    options: Options,
    mdp: Option<&'a Input>,
    preferences: Option<&'a Input>,
}

fn entries<'a>(options: &Options, inputs: &'a Inputs) -> Vec<Entry<'a>> {
    let entry = |number: usize| {
        let prefix = format!("world.{number}.");
        let [mdp, preferences] = INPUT_KEYS.map(|key| inputs.get(&format!("{prefix}{key}")));
        let own =
            options.iter().filter_map(|(name, value)| Some((name.strip_prefix(&prefix)?, value)));
        let options = own.fold(Options::new(), |own, (name, value)| own.with(name, value.clone()));
        mdp.or(preferences).map(|_| Entry { options, mdp, preferences })
    };
    (1..).map_while(entry).collect()
}

fn prepare(options: &Options, episodes: u64, inputs: &Inputs) -> Result<Prepared> {
    let entries = entries(options, inputs);
    ensure!(!entries.is_empty(), "`files` needs at least one [[environment.world]]");
    let all_or_none =
        |has: fn(&Entry) -> bool| entries.iter().all(|entry| has(entry) == has(&entries[0]));
    ensure!(
        all_or_none(|entry| entry.preferences.is_some()),
        "some worlds have `preferences` and some don't; all need the same feedback"
    );
    ensure!(
        all_or_none(|entry| entry.mdp.is_some()),
        "some worlds have an `mdp` and some don't; give it to all or to none"
    );

    let mut loader = Loader { options, parameters: options.clone(), notes: Vec::new() };
    let groups = if entries[0].preferences.is_some() {
        loader.duel_worlds(&entries)?
    } else {
        loader.loss_worlds(&entries)?
    };
    let name = options.text("schedule").unwrap_or("phases");
    let schedule = match name {
        "cycle" => Schedule::Cycle,
        "random" => Schedule::Random,
        _ => Schedule::Phases { episodes },
    };
    let mut weighted = Vec::new();
    for (entry, group) in entries.iter().zip(groups) {
        // The models of a stacked table, or the windows of a replay, share their entry's weight.
        // A cycle counts whole episodes, so there each has it in full.
        let sharing = if schedule == Schedule::Cycle { 1 } else { group.len() };
        let weight = entry.options.number("weight").unwrap_or(1.0) / sharing as f64;
        weighted.extend(group.into_iter().map(|world| (weight, world)));
    }
    let worlds = Worlds::new(weighted, schedule)?;
    let counts = worlds.counts(episodes);
    let unplayed = counts.iter().filter(|&&count| count == 0.0).count();
    if unplayed > 0 {
        loader.notes.push(format!(
            "{unplayed} of the {} worlds get none of the {episodes} episodes",
            counts.len()
        ));
    }
    let environment = ChangingWorlds::new(worlds)?;
    let parameters = loader.parameters.with("schedule", name);
    Ok(Prepared {
        parameters,
        notes: loader.notes,
        instance: Box::new(move |_| Ok(Box::new(environment.clone()))),
    })
}

struct Loader<'a> {
    options: &'a Options,
    parameters: Options,
    notes: Vec<String>,
}

impl Loader<'_> {
    fn note(&mut self, input: &Input, notes: &[String]) {
        self.notes.extend(notes.iter().map(|note| format!("{}: {note}", input.place())));
    }

    fn unroll(&mut self, tables: &[Table], first_state: &str) -> Result<Unrolled> {
        let spread = self.options.iter().filter_map(|(name, _)| {
            Some((name.strip_prefix("start.")?, self.options.number(name)?))
        });
        let mut start: Vec<(&str, f64)> = spread.collect();
        if start.is_empty() {
            start.push((self.options.text("start").unwrap_or(first_state), 1.0));
            self.parameters = std::mem::take(&mut self.parameters).with("start", start[0].0);
        }
        Unrolled::new(tables, &start, required(self.options, "horizon")?)
    }

    /// The worlds of each entry.
    fn loss_worlds(&mut self, entries: &[Entry]) -> Result<Vec<Vec<World>>> {
        ensure!(
            self.options.number("ended_loss").is_none(),
            "`ended_loss` is for worlds with `preferences`; here an ended episode earns 0 in the file's units"
        );
        let (mut tables, mut counts, mut first_state) = (Vec::new(), Vec::new(), None);
        for (entry, input) in entries.iter().filter_map(|entry| Some((entry, entry.mdp?))) {
            if let Some((key, _)) = entry.options.iter().find(|(key, _)| READING_KEYS.contains(key))
            {
                return Err(Error::invalid(format!(
                    "`{key}` says how to read `preferences`, and its world has none"
                )));
            }
            let file = input.read(|reader| read_mdp(reader))?;
            self.note(input, file.notes());
            first_state.get_or_insert_with(|| file.first_state().to_owned());
            counts.push(file.tables().len());
            tables.extend_from_slice(file.tables());
        }
        let mut worlds =
            self.unroll(&tables, &first_state.unwrap_or_default())?.worlds()?.into_iter();
        Ok(counts.into_iter().map(|count| worlds.by_ref().take(count).collect()).collect())
    }

    /// The worlds of each entry.
    fn duel_worlds(&mut self, entries: &[Entry]) -> Result<Vec<Vec<World>>> {
        let mut files: Vec<(&Input, Preferences)> = Vec::new();
        for (entry, input) in entries.iter().filter_map(|entry| Some((entry, entry.preferences?))) {
            let options = reading_options(&entry.options)?;
            let file = input.read(|reader| read_preferences(reader, &options))?;
            self.note(input, file.notes());
            files.push((input, file));
        }
        let arms = files[0].1.arms();
        let mut tables = Vec::new();
        for input in entries.iter().filter_map(|entry| entry.mdp) {
            let file = input.read(|reader| read_duel_mdp(reader))?;
            self.note(input, file.notes());
            tables.push(file.table(arms).map_err(|error| error.at(input.place()))?);
        }
        let mdps = match tables.first() {
            Some(first) => self.unroll(&tables, first.first_state())?.mdps().to_vec(),
            None => vec![self.bandit(&files[0].1)?; entries.len()],
        };
        let windows: usize = files.iter().map(|(_, file)| file.windows()).sum();
        limits::check(
            "state-action pairs over all worlds",
            windows as f64 * mdps[0].layout().pair_count() as f64,
            limits::PAIRS,
        )?;
        let ended_loss = self.options.number("ended_loss");
        let worlds = files.iter().zip(&mdps).map(|((input, file), mdp)| {
            if let Some(table) = tables.first() {
                check_states(file, table).map_err(|error| error.at(input.place()))?;
            }
            let matrix = |window, state| {
                file.matrix(window, Some(&mdp.layout().state_name(state)), arms)
                    .map_err(|error| error.at(input.place()))
            };
            (0..file.windows())
                .map(|window| duel_world(mdp, ended_loss, |state| matrix(window, state)))
                .collect()
        });
        worlds.collect()
    }

    /// One step, in the one state that `start` or the file names.
    fn bandit(&mut self, file: &Preferences) -> Result<Mdp> {
        let horizon = self.options.number("horizon").unwrap_or(1.0);
        ensure!(
            horizon == 1.0,
            "`horizon` is {horizon}, but with no `mdp` the world is a dueling bandit, which has 1 step"
        );
        ensure!(
            !self.options.iter().any(|(name, _)| name.starts_with("start.")),
            "with no `mdp`, `start` must be one state"
        );
        let state = match (self.options.text("start"), file.states()) {
            (Some(start), states) if states.iter().any(|state| state == start) => start,
            (Some(start), states) => return Err(unknown_name("start state", start, states)),
            (None, []) => "start",
            (None, [only]) => only,
            (None, states) => {
                return Err(Error::invalid(format!(
                    "the preferences are for {} states; give an `mdp` that joins them, or choose one with `start`",
                    states.len()
                )));
            }
        };
        self.parameters = std::mem::take(&mut self.parameters).with("horizon", Value::Number(1.0));
        let arms: Vec<&str> = file.arms().iter().map(String::as_str).collect();
        Mdp::uniform(&Layout::for_duels(&[(state, 1.0)], &[], &arms, false)?)
    }
}

/// A state that only the preferences have is most likely misspelt.
fn check_states(file: &Preferences, table: &Table) -> Result<()> {
    let known: BTreeSet<&String> = table.states().iter().collect();
    match file.states().iter().find(|state| !known.contains(state)) {
        Some(state) => {
            Err(unknown_name("state", state, known)
                .at("the `mdp` has no rows for one of its states"))
        }
        None => Ok(()),
    }
}

fn reading_options(world: &Options) -> Result<PreferenceOptions> {
    world.iter().try_fold(PreferenceOptions::new(), |options, (key, value)| {
        let (text, count) = (value.to_string(), world.number(key).unwrap_or(0.0) as usize);
        Ok(match key {
            "left" => options.left(&text),
            "right" => options.right(&text),
            "winner" => options.winner(&text),
            "scores" => {
                let two = || {
                    Error::invalid(format!(
                        "`scores` is \"{text}\", but must be two columns, such as \"home,away\""
                    ))
                };
                let (left, right) = text.split_once(',').ok_or_else(two)?;
                options.scores(left.trim(), right.trim())
            }
            "winner_is" => options.winner_is(text.parse()?),
            "top" => options.top(count),
            "unranked" => options.unranked(text.parse()?),
            "time" => options.time(&text),
            "windows" => options.windows(count),
            _ => options,
        })
    })
}
