//! An environment's name, keys and constructor.

use std::fmt;
use std::sync::Arc;

use mdp_core::{Environment, Key, Options, Result};

use crate::design::section::Request;

/// Makes the environment of one seed.
type Instances = dyn Fn(u64) -> Result<Box<dyn Environment>> + Send + Sync;
type Preparer = dyn Fn(&Request) -> Result<Prepared> + Send + Sync;

/// An environment with its parameters fixed and its files read.
pub(crate) struct Prepared {
    /// The parameters that were filled in.
    pub(crate) defaults: Options,
    pub(crate) notes: Vec<String>,
    pub(crate) instance: Box<Instances>,
}

/// A kind of environment: how to make one, and which options it takes.
#[derive(Clone)]
pub struct EnvironmentKind {
    name: String,
    summary: String,
    keys: Vec<Key>,
    pub(crate) prepare: Arc<Preparer>,
}

impl fmt::Debug for EnvironmentKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("EnvironmentKind").field(&self.name).finish()
    }
}

impl EnvironmentKind {
    /// A kind whose environments `construct` makes, from checked options, the number of episodes
    /// and the seed. Draw the instance from that seed's [`Stream::Instance`](mdp_core::Stream).
    pub fn new<E: Environment + 'static>(
        name: &str,
        construct: impl Fn(&Options, u64, u64) -> Result<E> + Send + Sync + 'static,
    ) -> Self {
        Self::with_defaults(name, |_, _| Ok(Options::new()), construct)
    }

    /// The same, where `defaults` gives the options that needn't be set.
    pub(crate) fn with_defaults<E: Environment + 'static>(
        name: &str,
        defaults: impl Fn(&Options, u64) -> Result<Options> + Send + Sync + 'static,
        construct: impl Fn(&Options, u64, u64) -> Result<E> + Send + Sync + 'static,
    ) -> Self {
        let construct = Arc::new(construct);
        Self::preparing(name, move |&Request { options: ref given, episodes, .. }| {
            let defaults = defaults(given, episodes)?;
            let options = given
                .iter()
                .fold(defaults.clone(), |all, (name, value)| all.with(name, value.clone()));
            let construct = construct.clone();
            Ok(Prepared {
                defaults,
                notes: Vec::new(),
                instance: Box::new(move |seed| Ok(Box::new(construct(&options, episodes, seed)?))),
            })
        })
    }

    pub(crate) fn preparing(
        name: &str,
        prepare: impl Fn(&Request) -> Result<Prepared> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.to_owned(),
            summary: String::new(),
            keys: Vec::new(),
            prepare: Arc::new(prepare),
        }
    }

    /// Describes it in a sentence.
    #[must_use]
    pub fn with_summary(self, summary: &str) -> Self {
        Self { summary: summary.to_owned(), ..self }
    }

    /// Adds an option.
    #[must_use]
    pub fn with_key(mut self, key: Key) -> Self {
        self.keys.push(key);
        self
    }

    /// Its name: the `kind` in an experiment.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is, in a sentence.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// The options that it takes.
    pub fn keys(&self) -> &[Key] {
        &self.keys
    }
}

pub(crate) fn horizon_key() -> Key {
    Key::whole("horizon", 1..=mdp_core::limits::HORIZON as u64, "H: the steps in an episode.")
}

/// The value of the key `name`, which has no default.
pub(crate) fn required<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| mdp_core::Error::invalid(format!("the environment needs `{name}`")))
}
