//! `advmdp/options.py`: a `TypedDict` for each kind, made from its keys.

use advmdp_experiment::{Catalogue, shared_keys, world_keys};
use mdp_core::{Domain, Key};

const START: &str = r#""""Types for an experiment's dict, so that a type checker or an editor catches a misspelt key.

They are plain dicts when the program runs. Annotate a dict as an `Experiment`, or one of its parts
as, say, a `TrackerLearner`. With kinds of your own, use `ExperimentOf[YourLearner | Learner, ...]`.

Generated from the code by `cargo xtask docs`.
"""

# fmt: off
from collections.abc import Mapping, Sequence
from typing import Any, Generic, Literal, Required, TypeAlias, TypedDict, TypeVar

from numpy.typing import NDArray

from ._mdp import Mdp
from ._values import Location
from ._world import World

_Value = TypeVar("_Value")
_Learner = TypeVar("_Learner")
_Environment = TypeVar("_Environment")

Swept: TypeAlias = _Value | Sequence[_Value] | NDArray[Any]
"""One value, or several to sweep."""
"#;

const END: &str = r#"

class ExperimentOf(TypedDict, Generic[_Learner, _Environment], total=False):
    """An experiment whose learners and environment are of the given types."""

    episodes: Required[Swept[float]]
    """T: the episodes in a run."""
    seeds: int | Sequence[int] | NDArray[Any]
    """How many seeds to run, from 0, or a list of them."""
    fast_forward: bool
    """Whether to skip the episodes that teach a learner nothing. It is true by default."""
    environment: Required[_Environment]
    learner: Required[_Learner | Sequence[_Learner]]


Experiment: TypeAlias = ExperimentOf[Learner, Environment]
"""An experiment of built-in kinds."""
"#;

/// One key of a `TypedDict`.
struct Field {
    name: String,
    annotation: String,
    summary: String,
}

impl Field {
    fn new(name: &str, annotation: &str, summary: &str) -> Self {
        Self {
            name: name.to_owned(),
            annotation: annotation.to_owned(),
            summary: summary.to_owned(),
        }
    }

    fn of(key: &Key) -> Self {
        let annotation = match (key.name(), key.domain()) {
            ("start", _) => "Swept[str] | Mapping[str, Swept[float]]".to_owned(),
            ("mdp", _) => "Location | Mdp | Mapping[str, str]".to_owned(),
            // A data frame has no type that we could name.
            ("preferences", _) => "Any".to_owned(),
            // A count may be written as `1e6`.
            (_, Domain::Positive(_) | Domain::Number(_) | Domain::Whole(_)) => {
                "Swept[float]".to_owned()
            }
            (_, Domain::Choice(words)) => format!("Swept[Literal{words:?}]"),
            (_, Domain::Flag) => "Swept[bool]".to_owned(),
            (_, Domain::List) => "str | Sequence[str | float]".to_owned(),
            _ => "Swept[str]".to_owned(),
        };
        let annotation =
            if key.is_required() { format!("Required[{annotation}]") } else { annotation };
        Self::new(key.name(), &annotation, &key.description())
    }
}

fn docstring(text: &str) -> String {
    format!("    \"\"\"{}\"\"\"\n", text.replace('\\', "\\\\").replace('"', "\\\""))
}

fn class(name: &str, summary: &str, fields: impl IntoIterator<Item = Field>) -> String {
    let mut text = format!("\n\nclass {name}(TypedDict, total=False):\n{}\n", docstring(summary));
    for Field { name, annotation, summary } in fields {
        text += &format!("    {name}: {annotation}\n");
        if !summary.is_empty() {
            text += &docstring(&summary);
        }
    }
    text
}

/// `soft-backup` as `SoftBackup`, followed by `role`.
fn class_name(kind: &str, role: &str) -> String {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    kind.split('-').map(capitalised).collect::<String>() + role
}

fn kind_class(kind: &str, role: &str, summary: &str, keys: &[Key], other: Option<Field>) -> String {
    let tag = Field::new("kind", &format!("Required[Literal[{kind:?}]]"), "");
    let fields = std::iter::once(tag).chain(other).chain(keys.iter().map(Field::of));
    class(&class_name(kind, role), summary, fields)
}

fn union(name: &str, summary: &str, members: impl Iterator<Item = String>) -> String {
    let members = Vec::from_iter(members).join("\n    | ");
    format!("\n\n{name}: TypeAlias = (\n    {members}\n)\n{}", docstring(summary).trim_start())
}

pub(super) fn options(catalogue: &Catalogue) -> String {
    let mut text = START.to_owned();
    for kind in catalogue.learners() {
        let name = Field::new("name", "str", "What the results call it. The default is its kind.");
        let keys = [kind.keys(), &kind.shared_keys()].concat();
        text += &kind_class(kind.name(), "Learner", kind.summary(), &keys, Some(name));
    }
    let learners = catalogue.learners().iter().map(|kind| class_name(kind.name(), "Learner"));
    text += &union("Learner", "Any built-in learner.", learners);

    text += &class(
        "FilesWorld",
        "One world of a `files` environment.",
        world_keys().iter().map(Field::of),
    );
    for kind in catalogue.environments() {
        let worlds = (kind.name() == "files")
            .then(|| Field::new("world", "Required[FilesWorld | Sequence[FilesWorld]]", ""));
        let keys = [kind.keys(), &shared_keys(kind)].concat();
        text += &kind_class(kind.name(), "Environment", kind.summary(), &keys, worlds);
    }
    let kinds = catalogue.environments().iter().map(|kind| class_name(kind.name(), "Environment"));
    let data = ["Mdp", "World", "NDArray[Any]"].map(str::to_owned);
    text += &union(
        "Environment",
        "Any built-in environment, or data that stands for one.",
        kinds.chain(data),
    );
    text + END
}
