//! Rankings of logs.

mod changes;
mod corrections;
mod simulated;
mod small;

use advmdp_formats::{PreferenceOptions, read_preferences};
use advmdp_ranking::{Ranked, Ranking};

fn options() -> PreferenceOptions {
    PreferenceOptions::new()
}

fn try_rank(file: &str, options: PreferenceOptions) -> mdp_core::Result<Ranking> {
    Ranking::new(&read_preferences(file.as_bytes(), &options)?, &options, None)
}

fn rank(file: &str, options: PreferenceOptions) -> Ranking {
    try_rank(file, options).unwrap()
}

/// The columns in `list`, which has commas between them.
fn columns(list: &str) -> Vec<String> {
    list.split(',').map(str::to_owned).collect()
}

fn arm<'a>(ranking: &'a Ranking, name: &str) -> &'a Ranked {
    ranking.overall().arms().into_iter().find(|arm| arm.name == name).unwrap()
}

fn width(arm: &Ranked) -> f64 {
    arm.rating_high.unwrap() - arm.rating_low.unwrap()
}

fn order(ranking: &Ranking) -> Vec<&str> {
    ranking.overall().arms().into_iter().map(|arm| arm.name.as_str()).collect()
}
