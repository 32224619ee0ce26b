//! The options that a kind takes, and the values that each allows.

use std::ops::RangeInclusive;

use crate::error::{Result, ensure, unknown_name};
use crate::options::values::{Options, Value};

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
    pub(crate) fn is_text(&self) -> bool {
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

impl Options {
    /// These options, but for those of `keys`.
    pub(crate) fn without(&self, keys: &[Key]) -> Self {
        let others = self.iter().filter(|(name, _)| keys.iter().all(|key| key.name != *name));
        others.fold(Self::new(), |options, (name, value)| options.with(name, value.clone()))
    }

    /// Checks that each option is one of `keys`, with a value that the key allows.
    pub(crate) fn check(&self, keys: &[Key]) -> Result<()> {
        self.iter().try_for_each(|(name, value)| match keys.iter().find(|key| key.name == name) {
            Some(key) => key.check(value),
            None => Err(unknown_name("key", name, keys.iter().map(Key::name))),
        })
    }
}
