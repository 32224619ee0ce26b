//! The values of options, and sweeps over them.

use std::collections::BTreeMap;

use mdp_core::{Options, Value};
use serde::{Deserialize, Serialize};

/// An option's value as JSON has it: a bare number or string.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "serde_json::Value", into = "serde_json::Value")]
pub(crate) struct Scalar(pub(crate) Value);

impl Scalar {
    /// The number of a key that takes only numbers.
    pub(crate) fn number(&self) -> f64 {
        if let Value::Number(number) = self.0 { number } else { 0.0 }
    }

    pub(crate) fn whole(&self) -> u64 {
        self.number() as u64
    }
}

impl From<serde_json::Value> for Scalar {
    fn from(json: serde_json::Value) -> Self {
        Self(json.as_f64().map_or_else(|| json.as_str().unwrap_or_default().into(), Value::Number))
    }
}

impl From<Scalar> for serde_json::Value {
    fn from(Scalar(value): Scalar) -> Self {
        match value {
            Value::Number(number) if number.fract() == 0.0 && number.abs() < 9e15 => {
                (number as i64).into()
            }
            Value::Number(number) => number.into(),
            other => other.to_string().into(),
        }
    }
}

/// One value for each name.
pub(crate) type Point = BTreeMap<String, Scalar>;

/// The values that each name takes. More than one makes it a sweep.
pub(crate) type Grid = BTreeMap<String, Vec<Scalar>>;

pub(crate) fn to_point(options: &Options) -> Point {
    options.iter().map(|(name, value)| (name.to_owned(), Scalar(value.clone()))).collect()
}

pub(crate) fn to_options(point: &Point) -> Options {
    point.iter().fold(Options::new(), |options, (name, value)| options.with(name, value.0.clone()))
}

/// `name = value, …`.
pub(crate) fn describe(point: &Point) -> String {
    point.iter().map(|(name, value)| format!("{name} = {}", value.0)).collect::<Vec<_>>().join(", ")
}

pub(crate) fn size(grid: &Grid) -> f64 {
    grid.values().map(|values| values.len() as f64).product()
}

pub(crate) fn swept(grid: &Grid, point: &Point) -> Point {
    point
        .iter()
        .filter(|(name, _)| grid[*name].len() > 1)
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

/// Every combination, the last name changing fastest.
pub(crate) fn points(grid: &Grid) -> Vec<Point> {
    let point = |mut number: usize| {
        let digits = grid.iter().rev().map(|(name, values)| {
            let value = values[number % values.len()].clone();
            number /= values.len();
            (name.clone(), value)
        });
        digits.collect()
    };
    (0..size(grid) as usize).map(point).collect()
}
