//! Writing an experiment back as TOML.

use mdp_core::{Error, Result, Value};
use toml::Table;

use crate::design::grid::{Grid, Scalar};
use crate::design::identity::Design;
use crate::design::input::{Input, read_text, table_text};
use crate::design::section::EnvironmentSection;

/// The largest input that can be written out inside an experiment.
pub(crate) const MOST_TEXT_BYTES: usize = 1 << 30;

fn value(Scalar(value): &Scalar) -> toml::Value {
    match *value {
        Value::Number(number) if number.fract() == 0.0 && number.abs() < 9e15 => {
            (number as i64).into()
        }
        Value::Number(number) => number.into(),
        _ => value.to_string().into(),
    }
}

fn items(grid: &Grid) -> impl Iterator<Item = (String, toml::Value)> {
    let item = |values: &[Scalar]| {
        if let [only] = values {
            value(only)
        } else {
            values.iter().map(value).collect::<Vec<_>>().into()
        }
    };
    grid.iter().map(move |(name, values)| (name.clone(), item(values)))
}

fn input(input: &Input, inline: bool) -> Result<toml::Value> {
    let text = match input {
        Input::File(path) if !inline => {
            return Ok(std::path::absolute(path)?.display().to_string().into());
        }
        Input::File(path) => read_text(path, MOST_TEXT_BYTES)?,
        Input::Text { text, .. } => text.clone(),
        Input::Table(table) => table_text(table)?,
    };
    Ok(Table::from_iter([("text".to_owned(), text.into())]).into())
}

/// The TOML of a design. Its input files are named by their full paths, or if `inline` written out.
pub(crate) fn to_toml(
    design: &Design,
    section: &EnvironmentSection,
    inline: bool,
) -> Result<String> {
    let mut environment = Table::from_iter(items(&section.options));
    environment.insert("kind".to_owned(), design.environment.kind.clone().into());
    if !section.start.is_empty() {
        environment.insert("start".to_owned(), Table::from_iter(items(&section.start)).into());
    }
    let mut worlds = Vec::new();
    for world in &section.worlds {
        let mut table = Table::from_iter(items(&world.options));
        for (key, source) in world.inputs() {
            table.insert(key.to_owned(), input(source, inline)?);
        }
        worlds.push(table);
    }
    environment.extend((!worlds.is_empty()).then(|| ("world".to_owned(), worlds.into())));
    let mut root: Table =
        items(&design.environment.options).filter(|(name, _)| name == "episodes").collect();

    let learners = design.learners.iter().map(|learner| {
        let names = [("name", &learner.name), ("kind", &learner.kind)]
            .map(|(key, text)| (key.to_owned(), text.clone().into()));
        names.into_iter().chain(items(&learner.options)).collect::<Table>()
    });
    let seeds: Vec<i64> = design.seeds.iter().map(|&seed| seed as i64).collect();
    let count = seeds.len() as i64;
    root.insert(
        "seeds".to_owned(),
        if seeds.iter().copied().eq(0..count) { count.into() } else { seeds.into() },
    );
    root.insert("fast_forward".to_owned(), design.skips().into());
    root.insert("environment".to_owned(), environment.into());
    root.insert("learner".to_owned(), learners.collect::<Vec<_>>().into());
    toml::to_string(&root).map_err(|error| Error::invalid(error.to_string()))
}
