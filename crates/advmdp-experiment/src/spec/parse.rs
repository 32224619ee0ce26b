//! From a [`Spec`] to an experiment's design.

use std::path::Path;

use mdp_core::{Domain, EnvironmentKind, Error, Key, LearnerKind, Result, ensure, limits};

use super::tree::{Content, Line, Section, Spec};
use crate::built_in::FILES;
use crate::catalogue::kinds::Catalogue;
use crate::catalogue::prepared::shared_keys;
use crate::catalogue::world_keys::world_keys;
use crate::design::grid::Scalar;
use crate::design::identity::{Design, EnvironmentDesign, LearnerDesign, MOST_RUNS};
use crate::design::input::Input;
use crate::design::section::{EnvironmentSection, WorldSection, start_label};

const DEFAULT_SEEDS: u64 = 8;

/// An experiment as it was written. The inputs aren't read, or hashed, yet.
pub(crate) struct Parsed {
    pub(crate) design: Design,
    pub(crate) section: EnvironmentSection,
    pub(crate) environment: EnvironmentKind,
    pub(crate) learners: Vec<LearnerKind>,
}

pub(crate) fn episodes_key() -> Key {
    Key::whole("episodes", 1..=limits::EPISODES, "T: the episodes in a run.")
}

pub(crate) fn seeds_key() -> Key {
    Key::whole("seeds", 1..=MOST_RUNS as u64, "How many seeds to run, from 0, or a list of them.")
}

/// Checks `spec`, whose paths are relative to `folder`.
pub(crate) fn parse(spec: &Spec, folder: &Path, catalogue: &Catalogue) -> Result<Parsed> {
    let root = spec.expect_section("as keys with their values")?;
    root.check_names(&["episodes", "seeds", "fast_forward", "environment", "learner"])?;
    let get = |name: &str, example: &str| {
        root.get(name)
            .ok_or_else(|| Error::invalid(format!("the experiment has no `{name}`; add {example}")))
    };
    let episodes = get("episodes", "a line such as `episodes = 100_000` at its top")?
        .values(&episodes_key())?;
    let (environment, section) =
        environment(get("environment", "an [environment] with a `kind`")?, folder, catalogue)?;
    let seeds = root.get("seeds").map_or_else(|| Ok((0..DEFAULT_SEEDS).collect()), seeds)?;
    let (designs, learners) = learners(get("learner", "a [[learner]] with a `kind`")?, catalogue)?;
    let switch = Key::new("fast_forward", "", Domain::Flag);
    let switch = root.get(switch.name()).map(|spec| spec.value(&switch)).transpose()?;
    let mut options = section.labelled();
    options.insert("episodes".to_owned(), episodes);
    let design = EnvironmentDesign {
        kind: environment.name().to_owned(),
        options,
        inputs: Default::default(),
    };
    Ok(Parsed {
        design: Design {
            environment: design,
            learners: designs,
            seeds,
            fingerprints: Default::default(),
            fast_forward: Some(switch.is_none_or(|switch| switch.0 == "true".into())),
        },
        section,
        environment,
        learners,
    })
}

fn with_kind<'a, K>(
    spec: &'a Spec,
    header: &str,
    find: impl FnOnce(&str) -> Result<K>,
) -> Result<(&'a Section, K)> {
    let section = spec.expect_section(header)?;
    let missing = || Error::invalid(format!("{header} needs a `kind`"));
    let kind = spec.line.at(|| section.get("kind").ok_or_else(missing))?;
    let name = kind.text("kind")?;
    Ok((section, kind.line.at(|| find(name))?))
}

fn seeds(spec: &Spec) -> Result<Vec<u64>> {
    if !matches!(spec.content, Content::List(_)) {
        return Ok((0..spec.value(&seeds_key())?.whole()).collect());
    }
    let seeds = spec.values(&Key::whole("seeds", 0..=(1 << 53) - 1, ""))?;
    let mut seeds: Vec<u64> = seeds.iter().map(Scalar::whole).collect();
    seeds.sort_unstable();
    Ok(seeds)
}

fn learners(spec: &Spec, catalogue: &Catalogue) -> Result<(Vec<LearnerDesign>, Vec<LearnerKind>)> {
    let (mut designs, mut kinds): (Vec<LearnerDesign>, _) = (Vec::new(), Vec::new());
    for item in spec.items() {
        let (section, kind) = with_kind(item, "[[learner]]", |name| catalogue.learner(name))?;
        let name = section.get("name").map_or(Ok(kind.name()), |name| name.text("name"))?;
        item.line.at(|| {
            ensure!(
                !name.trim().is_empty() && !name.contains(char::is_control),
                "a learner's `name` must be one line of text, but is {name:?}"
            );
            ensure!(
                designs.iter().all(|other| other.name != name),
                "two learners are called `{name}`; give one its own `name`"
            );
            Ok(())
        })?;
        designs.push(LearnerDesign {
            name: name.to_owned(),
            kind: kind.name().to_owned(),
            options: section
                .grid(&[kind.keys(), &kind.shared_keys()].concat(), &["kind", "name"])?,
            exponent: kind.exponent(),
        });
        kinds.push(kind.clone());
    }
    Ok((designs, kinds))
}

fn environment(
    spec: &Spec,
    folder: &Path,
    catalogue: &Catalogue,
) -> Result<(EnvironmentKind, EnvironmentSection)> {
    let (section, kind) = with_kind(spec, "[environment]", |name| catalogue.environment(name))?;
    let starts = section.get("start").and_then(Spec::as_section);
    let others = match (kind.name() == FILES, starts) {
        (false, _) => vec!["kind"],
        (true, None) => vec!["kind", "world"],
        (true, Some(_)) => vec!["kind", "world", "start"],
    };
    let keys = [kind.keys(), &shared_keys(kind)].concat();
    let mut parsed =
        EnvironmentSection { options: section.grid(&keys, &others)?, ..Default::default() };
    if kind.name() == FILES {
        for (state, _, chance) in starts.iter().flat_map(|starts| &starts.0) {
            let key = Key::number(&start_label(state), 0.0..=1.0, "");
            parsed.start.insert(state.clone(), chance.values(&key)?);
        }
        let (keys, worlds) = (world_keys(), section.get("world").map_or(&[][..], Spec::items));
        parsed.worlds =
            worlds.iter().map(|spec| world(spec, &keys, folder)).collect::<Result<_>>()?;
    }
    Ok((kind.clone(), parsed))
}

fn world(spec: &Spec, keys: &[Key], folder: &Path) -> Result<WorldSection> {
    let section = spec.expect_section("[[environment.world]]")?;
    let options = section.grid(keys, &["mdp", "preferences"])?;
    let given = |name| section.get(name).map(|spec| input(spec, name, folder)).transpose();
    let (mdp, preferences) = (given("mdp")?, given("preferences")?);
    spec.line.at(|| {
        ensure!(
            mdp.is_some() || preferences.is_some(),
            "a world needs `mdp`, `preferences` or both"
        );
        Ok(WorldSection { options, mdp, preferences })
    })
}

fn input(spec: &Spec, name: &str, folder: &Path) -> Result<Input> {
    match &spec.content {
        Content::Table(table) => Ok(Input::Table(table.clone())),
        Content::Section(section) => {
            section.check_names(&["text"])?;
            let text = section.get("text").unwrap_or(spec).text(name)?.to_owned();
            let place = match spec.line {
                Line(Some(line)) => format!("the `{name}` text that starts at line {line}"),
                Line(None) => format!("the `{name}` text"),
            };
            Ok(Input::Text { text, place })
        }
        _ => Ok(Input::File(folder.join(spec.text(name)?))),
    }
}
