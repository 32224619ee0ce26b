//! The keys of an `[[environment.world]]`.

use advmdp_formats::PreferenceOptions;
use mdp_core::{Error, Key, Result, limits};
use serde::Deserialize;

/// The keys of an `[[environment.world]]`.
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

/// Their values, but for the two inputs.
#[derive(Deserialize)]
pub(crate) struct WorldKeys {
    pub(crate) weight: Option<f64>,
    left: Option<String>,
    right: Option<String>,
    winner: Option<String>,
    scores: Option<String>,
    winner_is: Option<String>,
    top: Option<usize>,
    unranked: Option<String>,
    time: Option<String>,
    windows: Option<usize>,
}

impl WorldKeys {
    /// How to read its preferences.
    pub(crate) fn reading(&self) -> Result<PreferenceOptions> {
        let mut options = PreferenceOptions::new();
        if let Some(column) = &self.left {
            options = options.left(column);
        }
        if let Some(column) = &self.right {
            options = options.right(column);
        }
        if let Some(column) = &self.winner {
            options = options.winner(column);
        }
        if let Some(text) = &self.scores {
            let two = || {
                Error::invalid(format!(
                    "`scores` is \"{text}\", but must be two columns, such as \"home,away\""
                ))
            };
            let (left, right) = text.split_once(',').ok_or_else(two)?;
            options = options.scores(left.trim(), right.trim());
        }
        if let Some(kind) = &self.winner_is {
            options = options.winner_is(kind.parse()?);
        }
        if let Some(arms) = self.top {
            options = options.top(arms);
        }
        if let Some(rule) = &self.unranked {
            options = options.unranked(rule.parse()?);
        }
        if let Some(column) = &self.time {
            options = options.time(column);
        }
        if let Some(windows) = self.windows {
            options = options.windows(windows);
        }
        Ok(options)
    }
}
