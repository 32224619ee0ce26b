//! The `files` environment: worlds from the user's own tables and logs.

use adversarial_dynamics::ChangingWorlds;
use mdp_core::{
    DeclaredOptions, EnvironmentKind, Error, Options, Result, Schedule, Value, Worlds, ensure,
};

use crate::built_in::FILES;
use crate::catalogue::loading::{Entry, FilesOptions, Loaded, Turns, load, what_is_read};
use crate::catalogue::prepared::Prepared;
use crate::catalogue::row_noise::RowNoise;
use crate::design::section::Request;

/// The kind's options alone make no environment: its worlds come beside them, to [`prepare`].
pub(crate) fn kind() -> EnvironmentKind {
    EnvironmentKind::declared(FILES, |_: FilesOptions, _| {
        Err::<Worlds, _>(Error::invalid("`files` needs at least one [[environment.world]]"))
    })
    .with_summary("Worlds from your own tables and logs, each in an `[[environment.world]]`.")
}

pub(super) fn prepare(request: &Request) -> Result<Prepared> {
    let episodes = request.episodes;
    let keys = FilesOptions::from_options(&request.options)?;
    let entries = request.worlds.iter().map(|(options, world)| {
        let (mdp, preferences) = (world.mdp.as_ref(), world.preferences.as_ref());
        let (mut weight, mut reading) = (1.0, Options::new());
        for option in options.iter() {
            match option {
                ("weight", Value::Number(given)) => weight = *given,
                (key, value) => reading = reading.with(key, value.clone()),
            }
        }
        Entry { weight, reading, mdp, preferences }
    });
    let entries: Vec<Entry> = entries.collect();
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
