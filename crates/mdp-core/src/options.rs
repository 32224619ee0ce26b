//! Named parameters, which are the same in Rust, TOML and Python.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::error::unknown_name;
use crate::{Result, ensure};

/// The value of one option.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Value {
    /// A number, whole or not.
    Number(f64),
    /// Text, such as one of a key's choices.
    Text(String),
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) if *number != 0.0 && !(1e-4..1e16).contains(&number.abs()) => {
                write!(formatter, "{number:e}")
            }
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

macro_rules! numbers_are_values {
    ($($number:ty),*) => {$(
        impl From<$number> for Value {
            fn from(number: $number) -> Self {
                Self::Number(number as f64)
            }
        }
    )*};
}
numbers_are_values!(f64, i32, u64, usize);

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// Options by name. They are checked against a kind's [`Key`]s when something is made from them.
///
/// ```
/// let options = mdp_core::Options::new().with("tuning", "theory").with("learning_rate", 0.01);
/// assert_eq!(options.number("learning_rate"), Some(0.01));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options(BTreeMap<String, Value>);

impl Options {
    /// No options: every default.
    pub fn new() -> Self {
        Self::default()
    }

    /// These options, with `name` set to `value`.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.0.insert(name.to_owned(), value.into());
        self
    }

    /// The option `name`, if it is a number.
    pub fn number(&self, name: &str) -> Option<f64> {
        match self.0.get(name)? {
            Value::Number(number) => Some(*number),
            Value::Text(_) => None,
        }
    }

    /// The option `name`, if it is text.
    pub fn text(&self, name: &str) -> Option<&str> {
        match self.0.get(name)? {
            Value::Text(text) => Some(text),
            Value::Number(_) => None,
        }
    }

    /// Every option, in the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Checks that each option is one of `keys`, with a value that the key allows.
    pub(crate) fn check(&self, keys: &[Key]) -> Result<()> {
        self.iter().try_for_each(|(name, value)| match keys.iter().find(|key| key.name == name) {
            Some(key) => key.check(value),
            None => Err(unknown_name("key", name, keys.iter().map(Key::name))),
        })
    }
}

/// An option that a learner or an environment takes.
#[derive(Clone, Debug)]
pub struct Key {
    name: String,
    summary: String,
    domain: Domain,
}

#[derive(Clone, Debug)]
enum Domain {
    Positive(f64),
    Number(RangeInclusive<f64>),
    Whole(RangeInclusive<u64>),
    Choice(Vec<String>),
    Text,
}

impl Key {
    fn new(name: &str, summary: &str, domain: Domain) -> Self {
        Self { name: name.to_owned(), summary: summary.to_owned(), domain }
    }

    /// A number above 0 and at most `most`.
    pub fn positive(name: &str, most: f64, summary: &str) -> Self {
        Self::new(name, summary, Domain::Positive(most))
    }

    /// A number in `range`.
    pub fn number(name: &str, range: RangeInclusive<f64>, summary: &str) -> Self {
        Self::new(name, summary, Domain::Number(range))
    }

    /// A whole number in `range`.
    pub fn whole(name: &str, range: RangeInclusive<u64>, summary: &str) -> Self {
        Self::new(name, summary, Domain::Whole(range))
    }

    /// One of `choices`.
    pub fn choice(name: &str, choices: &[&str], summary: &str) -> Self {
        Self::new(
            name,
            summary,
            Domain::Choice(choices.iter().map(|&choice| choice.to_owned()).collect()),
        )
    }

    /// Any text.
    pub fn text(name: &str, summary: &str) -> Self {
        Self::new(name, summary, Domain::Text)
    }

    /// Whether it takes any text.
    #[doc(hidden)]
    pub fn is_text(&self) -> bool {
        matches!(self.domain, Domain::Text)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it does, and its default.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// The values that it allows, in words.
    pub fn allowed(&self) -> String {
        match &self.domain {
            Domain::Positive(most) => {
                format!("a number above 0 and at most {}", Value::Number(*most))
            }
            Domain::Number(range) => format!(
                "a number from {} to {}",
                Value::Number(*range.start()),
                Value::Number(*range.end())
            ),
            Domain::Whole(range) => {
                format!("a whole number from {} to {}", range.start(), range.end())
            }
            Domain::Choice(choices) => format!("`{}`", choices.join("` or `")),
            Domain::Text => "text".to_owned(),
        }
    }

    /// Checks that it allows `value`.
    #[doc(hidden)]
    pub fn check(&self, value: &Value) -> Result<()> {
        let allowed = match (&self.domain, value) {
            (Domain::Positive(most), Value::Number(number)) => *number > 0.0 && number <= most,
            (Domain::Number(range), Value::Number(number)) => range.contains(number),
            (Domain::Whole(range), Value::Number(number)) => {
                number.fract() == 0.0 && *number >= 0.0 && range.contains(&(*number as u64))
            }
            (Domain::Choice(choices), Value::Text(text)) => choices.contains(text),
            (Domain::Text, Value::Text(_)) => true,
            _ => false,
        };
        let quote = if matches!(value, Value::Text(_)) { "\"" } else { "" };
        ensure!(
            allowed,
            "`{}` is {quote}{value}{quote}, but must be {}",
            self.name,
            self.allowed()
        );
        Ok(())
    }
}
