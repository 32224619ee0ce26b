//! Writing an experiment back as TOML.

use mdp_core::{Error, Result, Value};
use toml::Table;

use crate::design::{Design, Grid, Scalar};
use crate::input::{Input, Inputs, read_text};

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
    };
    Ok(Table::from_iter([("text".to_owned(), text.into())]).into())
}

/// The TOML of a design. Its input files are named by their full paths, or if `inline` written out.
pub(crate) fn to_toml(design: &Design, inputs: &Inputs, inline: bool) -> Result<String> {
    let inputs: Vec<_> = inputs
        .iter()
        .map(|(name, source)| Ok((name.clone(), input(source, inline)?)))
        .collect::<Result<_>>()?;
    let (mut root, mut environment, mut start, mut worlds) =
        (Table::new(), Table::new(), Table::new(), Vec::<Table>::new());
    environment.insert("kind".to_owned(), design.environment.kind.clone().into());
    for (name, item) in items(&design.environment.options).chain(inputs) {
        let of_world = name.strip_prefix("world.").and_then(|rest| rest.split_once('.'));
        if let Some((number, key)) =
            of_world.and_then(|(number, key)| Some((number.parse::<usize>().ok()?, key)))
        {
            worlds.resize(worlds.len().max(number), Table::new());
            worlds[number - 1].insert(key.to_owned(), item);
        } else if let Some(state) = name.strip_prefix("start.") {
            start.insert(state.to_owned(), item);
        } else {
            if name == "episodes" { &mut root } else { &mut environment }.insert(name, item);
        }
    }
    environment.extend((!start.is_empty()).then(|| ("start".to_owned(), start.into())));
    environment.extend((!worlds.is_empty()).then(|| ("world".to_owned(), worlds.into())));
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
    root.insert("environment".to_owned(), environment.into());
    root.insert("learner".to_owned(), learners.collect::<Vec<_>>().into());
    toml::to_string(&root).map_err(|error| Error::invalid(error.to_string()))
}
