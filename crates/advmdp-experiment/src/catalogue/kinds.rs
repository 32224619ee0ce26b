//! The kinds of learner and environment that an experiment can name.

use std::collections::BTreeMap;

use mdp_core::{EnvironmentKind, LearnerKind, Result, unknown_name};

use super::files;
use crate::built_in;
use crate::catalogue::prepared::Prepared;
use crate::design::section::Request;

/// The kinds of learner and environment that an experiment can name: ours, and any of yours.
#[derive(Clone, Debug)]
pub struct Catalogue {
    learners: Vec<LearnerKind>,
    environments: Vec<EnvironmentKind>,
    pub(crate) fingerprints: BTreeMap<String, String>,
}

impl Default for Catalogue {
    fn default() -> Self {
        Self::new()
    }
}

impl Catalogue {
    /// The built-in kinds.
    pub fn new() -> Self {
        let mut environments = built_in::environments();
        environments.push(files::kind());
        Self { learners: built_in::learners(), environments, fingerprints: BTreeMap::new() }
    }

    /// Adds a kind of learner, in place of any with its name. Results point out a replaced built-in kind.
    #[must_use]
    pub fn with_learner(mut self, kind: LearnerKind) -> Self {
        if self.learner(kind.name()).is_ok() {
            self.mark_replaced(kind.name());
        }
        self.learners.retain(|known| known.name() != kind.name());
        self.learners.push(kind);
        self
    }

    /// Adds a kind of environment, in place of any with its name. Results point out a replaced built-in kind.
    #[must_use]
    pub fn with_environment(mut self, kind: EnvironmentKind) -> Self {
        if self.environment(kind.name()).is_ok() {
            self.mark_replaced(kind.name());
        }
        self.environments.retain(|known| known.name() != kind.name());
        self.environments.push(kind);
        self
    }

    /// Built-in kinds have no fingerprint, so having one tells a replacement from the original.
    fn mark_replaced(&mut self, kind: &str) {
        self.fingerprints.entry(kind.to_owned()).or_insert_with(|| "replaced".to_owned());
    }

    /// Marks the code of your own `kind` of learner or environment, with a hash or a version. A result
    /// folder that was made with another mark is refused, so that its runs are never reused.
    #[must_use]
    pub fn with_fingerprint(mut self, kind: &str, fingerprint: &str) -> Self {
        self.fingerprints.insert(kind.to_owned(), fingerprint.to_owned());
        self
    }

    /// Every kind of learner.
    pub fn learners(&self) -> &[LearnerKind] {
        &self.learners
    }

    /// Every kind of environment.
    pub fn environments(&self) -> &[EnvironmentKind] {
        &self.environments
    }

    /// The kind of learner called `name`.
    pub fn learner(&self, name: &str) -> Result<&LearnerKind> {
        let found = self.learners.iter().find(|kind| kind.name() == name);
        found.ok_or_else(|| {
            unknown_name("learner kind", name, self.learners.iter().map(LearnerKind::name))
        })
    }

    /// The kind of environment called `name`.
    pub fn environment(&self, name: &str) -> Result<&EnvironmentKind> {
        let found = self.environments.iter().find(|kind| kind.name() == name);
        found.ok_or_else(|| {
            unknown_name(
                "environment kind",
                name,
                self.environments.iter().map(EnvironmentKind::name),
            )
        })
    }
}

/// Fixes the parameters of an environment of `kind`, and reads the files of its worlds if it lists any.
pub(crate) fn prepare(kind: &EnvironmentKind, request: Request) -> Result<Prepared> {
    Prepared::with_shared_options(kind, request, |request| {
        if request.worlds.is_empty() {
            Prepared::generated(kind, request)
        } else {
            files::prepare(request)
        }
    })
}
