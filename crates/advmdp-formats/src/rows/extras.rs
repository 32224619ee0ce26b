//! The columns of a log that say who voted, on what, and on answers of what length or style.

use mdp_core::{Error, Result};

use crate::options::PreferenceOptions;
use crate::rows::header::{Column, Header, Places, key};
use crate::text::lines::{listed, shown};

/// The names of a column of voters and of a column of prompts, the surest first. Each may end in `id`.
const CLUSTER_NAMES: [&[&str]; 2] = [
    &[
        "voter",
        "worker",
        "annotator",
        "rater",
        "labeler",
        "labeller",
        "assessor",
        "evaluator",
        "reviewer",
        "respondent",
        "participant",
        "user",
        "username",
        "judge",
        "session",
    ],
    &["prompt", "question", "query", "instruction", "task", "item", "conversation"],
];

/// Whether a column of clusters is one of prompts, by its `title`.
pub(crate) fn is_of_prompts(title: &str) -> bool {
    let title = String::from_iter(key(title));
    CLUSTER_NAMES[1].contains(&title.strip_suffix("id").unwrap_or(&title))
}

/// The places of the columns that only ratings read.
#[derive(Default)]
pub(crate) struct Extras {
    pub(crate) clusters: Vec<usize>,
    /// For each control, the left arm's column and then the right arm's.
    pub(crate) controls: Vec<usize>,
}

impl Extras {
    /// Finds them in the `header` of a log whose other columns are at `places`.
    pub(crate) fn new(
        header: &Header,
        places: &Places,
        options: &PreferenceOptions,
    ) -> Result<Self> {
        let names = &header.names;
        let given = |option: &str, name: &String| {
            let name = name.trim();
            let is_alike = |own: &str| key(name).next().is_some() && key(own).eq(key(name));
            let exact = names.iter().position(|own| own == name);
            exact.or_else(|| names.iter().position(is_alike)).ok_or_else(|| {
                Error::invalid(format!(
                    "there is no column {}, which `{option}` names; the columns are {}",
                    shown(name),
                    listed(names.iter().filter(|name| !name.is_empty()))
                ))
            })
        };
        let is_free = |&place: &usize| {
            !places.contains(&Some(place)) || places[Column::State as usize] == Some(place)
        };
        let called = |word: &str, ending: &str| {
            let is_it = |own: &str| key(own).eq(word.chars().chain(ending.chars()));
            names.iter().position(is_it).filter(is_free)
        };
        let usual = |words: &[&str]| {
            words.iter().find_map(|word| called(word, "id").or_else(|| called(word, "")))
        };
        let clusters = match options.cluster_columns() {
            Some(columns) => {
                columns.iter().map(|name| given("cluster", name)).collect::<Result<_>>()?
            }
            None => CLUSTER_NAMES.into_iter().filter_map(usual).collect(),
        };
        let controls = options.control.iter().flatten().map(|name| given("control", name));
        Ok(Self { clusters, controls: controls.collect::<Result<_>>()? })
    }

    /// The clusters' places, and then the controls'.
    pub(crate) fn places(&self) -> impl Iterator<Item = usize> {
        self.clusters.iter().chain(&self.controls).copied()
    }
}
