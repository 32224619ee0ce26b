//! The `files` environment: worlds from the user's own tables and logs.

use adversarial_dynamics::ChangingWorlds;
use mdp_core::{Key, Options, Result, Schedule, Value, Worlds, ensure};

use crate::catalogue::environment_kind::{EnvironmentKind, Prepared, horizon_key};
use crate::catalogue::feedback::{noise_key, range_key};
use crate::catalogue::loading::{Entry, Keys, Loaded, Turns, load, what_is_read};
use crate::catalogue::row_noise::RowNoise;
use crate::catalogue::shared_keys::objective_key;
use crate::design::section::Request;

pub(crate) const NAME: &str = "files";

pub(crate) fn kind() -> EnvironmentKind {
    EnvironmentKind::preparing(NAME, prepare)
        .with_summary("Worlds from your own tables and logs, each in an `[[environment.world]]`.")
        .with_key(horizon_key())
        .with_key(Key::text("start", "The first state, or a table of states with their probabilities. By default, the state of the first row."))
        .with_key(Key::choice("schedule", &["phases", "cycle", "random"], "When each world holds; `phases` by default."))
        .with_key(Key::number("ended_loss", 0.0..=1.0, "With preferences, what each step after an early end loses. Required if there can be one."))
        .with_key(noise_key())
        .with_key(range_key())
        .with_key(objective_key())
}

fn prepare(request: &Request) -> Result<Prepared> {
    let (episodes, keys): (_, Keys) = (request.episodes, request.options.parse()?);
    let entries = request.worlds.iter().map(|(options, world)| {
        let (mdp, preferences) = (world.mdp.as_ref(), world.preferences.as_ref());
        let (mut weight, mut fills, mut reading) = (1.0, false, Options::new());
        for option in options.iter() {
            match option {
                ("weight", Value::Number(given)) => weight = *given,
                ("unseen", value) if preferences.is_some() => fills = *value == Value::from("fit"),
                (key, value) => reading = reading.with(key, value.clone()),
            }
        }
        Entry { weight, fills, reading, mdp, preferences }
    });
    let entries: Vec<Entry> = entries.collect();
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

    let Loaded { groups, defaults, mut notes, rows } =
        request.once(&what_is_read(request, &entries), || load(request, &keys, &entries))?;
    let schedule = match keys.schedule {
        Turns::Phases => Schedule::Phases { episodes },
        Turns::Cycle => Schedule::Cycle,
        Turns::Random => Schedule::Random,
    };
    let mut weighted = Vec::new();
    for (entry, group) in entries.iter().zip(groups) {
        // The models of a stacked table, or the windows of a replay, share their entry's weight.
        // A cycle counts whole episodes, so there each has it in full.
        let sharing = if schedule == Schedule::Cycle { 1 } else { group.len() };
        let weight = entry.weight / sharing as f64;
        weighted.extend(group.into_iter().map(|world| (weight, world)));
    }
    let worlds = Worlds::new(weighted, schedule)?;
    let counts = worlds.counts(episodes);
    let unplayed = counts.iter().filter(|&&count| count == 0.0).count();
    if unplayed > 0 {
        notes.push(format!(
            "{unplayed} of the {} worlds get none of the {episodes} episodes",
            counts.len()
        ));
    }
    let means = ChangingWorlds::new(worlds)?;
    let noisy = rows.map(|rows| RowNoise::new(means.clone(), &rows.0, rows.1)).transpose()?;

    Ok(Prepared {
        defaults,
        notes,
        instance: Box::new(move |_| {
            Ok(match &noisy {
                Some(noisy) => Box::new(noisy.clone()),
                None => Box::new(means.clone()),
            })
        }),
    })
}
