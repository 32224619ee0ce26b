//! An experiment as data, before it is checked.

use std::sync::Arc;

use mdp_core::{Error, Result, Table};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// An experiment as data, or any part of one: a number, text, a list or a section, as in TOML. A
/// world's `mdp` can also be a [`Table`].
///
/// ```
/// use advmdp_experiment::mdp_core::TableBuilder;
/// use advmdp_experiment::{Catalogue, Experiment, RunOptions, Spec};
///
/// let mut table = TableBuilder::new();
/// table.add("home", "stay", None, 1.0, 0.0)?.add("home", "go", None, 1.0, 3.0)?;
/// let world = Spec::section([("mdp", table.build()?.into())]);
/// let environment = [("kind", "files".into()), ("horizon", 1.into()), ("world", world)];
/// let spec = Spec::section([
///     ("episodes", 100.into()),
///     ("environment", Spec::section(environment)),
///     ("learner", Spec::list([Spec::section([("kind", "uniform".into())])])),
/// ]);
/// let results = Experiment::from_spec(&spec, ".", &Catalogue::new())?.run(&RunOptions::new())?;
/// assert_eq!(results.summaries()?[0].regret.mean, 150.0);
/// # Ok::<(), advmdp_experiment::mdp_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Spec {
    pub(crate) content: Content,
    /// Where it starts, if it came from text.
    pub(crate) line: Line,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    /// Its digits, since a state or a column may be called 0, and its value if that fits.
    Whole(String, Option<i64>),
    Number(f64),
    Text(String),
    List(Vec<Spec>),
    Section(Section),
    Table(Arc<Table>),
    /// Something that no key takes, as it was written.
    Other(String),
}

/// Each key with its line and its value.
#[derive(Clone, Debug)]
pub(crate) struct Section(pub(crate) Vec<(String, Line, Spec)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Line(pub(crate) Option<usize>);

impl Line {
    /// Does `work`, and puts this line in front of its error.
    pub(crate) fn at<T>(self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().map_err(|error| match self.0 {
            Some(line) => error.at(format_args!("line {line}")),
            None => error,
        })
    }
}

impl Section {
    pub(crate) fn get(&self, name: &str) -> Option<&Spec> {
        self.0.iter().rfind(|entry| entry.0 == name).map(|entry| &entry.2)
    }
}

impl Spec {
    fn new(content: Content) -> Self {
        Self { content, line: Line(None) }
    }

    /// A list: a sweep, the seeds, the learners or the worlds.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Content::List(items.into_iter().collect()))
    }

    /// Keys with their values.
    pub fn section<K: Into<String>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), Line(None), value));
        Self::new(Content::Section(Section(entries.collect())))
    }

    pub(crate) fn from_toml(text: &str) -> Result<Self> {
        let root =
            DeTable::parse(text).map_err(|error| Error::invalid(error.to_string().trim_end()))?;
        let ends = text.bytes().enumerate().filter(|&(_, byte)| byte == b'\n').map(|(at, _)| at);
        Ok(Self::new(Toml { text, line_ends: ends.collect() }.section(root.get_ref())))
    }

    /// The items of a list. Anything else is one item.
    pub(crate) fn items(&self) -> &[Self] {
        match &self.content {
            Content::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub(crate) fn as_section(&self) -> Option<&Section> {
        match &self.content {
            Content::Section(section) => Some(section),
            _ => None,
        }
    }
}

impl From<i64> for Spec {
    fn from(number: i64) -> Self {
        Self::new(Content::Whole(number.to_string(), Some(number)))
    }
}

impl From<f64> for Spec {
    fn from(number: f64) -> Self {
        Self::new(Content::Number(number))
    }
}

impl From<&str> for Spec {
    fn from(text: &str) -> Self {
        Self::new(Content::Text(text.to_owned()))
    }
}

impl From<Table> for Spec {
    fn from(table: Table) -> Self {
        Self::new(Content::Table(Arc::new(table)))
    }
}

struct Toml<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
}

impl Toml<'_> {
    fn line<T>(&self, item: &Spanned<T>) -> Line {
        Line(Some(1 + self.line_ends.partition_point(|&end| end < item.span().start)))
    }

    fn section(&self, table: &DeTable) -> Content {
        let entries = table
            .iter()
            .map(|(key, item)| (key.get_ref().to_string(), self.line(key), self.spec(item)));
        Content::Section(Section(entries.collect()))
    }

    fn spec(&self, item: &Spanned<DeValue>) -> Spec {
        let other = || Content::Other(self.text.get(item.span()).unwrap_or_default().to_owned());
        let content = match item.get_ref() {
            DeValue::String(text) => Content::Text(text.to_string()),
            DeValue::Integer(number) => {
                let value = i64::from_str_radix(number.as_str(), number.radix());
                Content::Whole(number.to_string(), value.ok())
            }
            DeValue::Float(number) => {
                number.as_str().parse().map_or_else(|_| other(), Content::Number)
            }
            DeValue::Array(items) => {
                Content::List(items.iter().map(|item| self.spec(item)).collect())
            }
            DeValue::Table(table) => self.section(table),
            DeValue::Boolean(_) | DeValue::Datetime(_) => other(),
        };
        Spec { content, line: self.line(item) }
    }
}
