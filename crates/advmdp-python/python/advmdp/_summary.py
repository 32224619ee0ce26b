"""One learner's results over all seeds."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ._values import Floats, Integers, Scalar

Score: TypeAlias = Literal["regret", "dynamic_regret", "loss"]


class Estimate(NamedTuple):
    """A mean over seeds, with Student's 95% interval. One seed gives no interval."""

    mean: float
    low: float | None
    high: float | None


@dataclass(frozen=True, eq=False)
class Summary:
    """One learner's results over all seeds, in one cell of a sweep."""

    name: str
    kind: str
    cell: int
    """The number of its cell. Summaries with the same swept values share it."""
    swept: dict[str, Scalar]
    episodes: int
    parameters: dict[str, Scalar]
    """The learner's, at the last episode of the first seed."""
    exact: bool
    """Whether all regret was computed from the model, and none sampled."""
    regret: Estimate
    """The final regret."""
    exponent: Estimate | None
    """The power of the episode that the regret grows as, unless a regret isn't positive."""
    seconds: float
    """The time of all its runs, added up."""
    curve_episodes: Integers = field(repr=False)
    """The episodes that the curves are recorded at."""
    curves: Floats = field(repr=False)
    """The regret, with a row for each seed and a column for each of `curve_episodes`."""
    dynamic_regret: Estimate | None = None
    """The final regret against each episode's own best policy. Runs of release 1 have none."""
    loss: Estimate | None = None
    """The expected total loss. Runs of release 1 have none."""
    dynamic_curves: Floats | None = field(default=None, repr=False)
    """The dynamic regret, in the shape of `curves`."""
    loss_curves: Floats | None = field(default=None, repr=False)
    """The total loss, in the shape of `curves`."""
    scheduled: list[str] = field(default_factory=list)
    """The `parameters` that are only the last values of a schedule. Setting one makes it a constant."""
    warnings: list[str] = field(default_factory=list)
    """What the learner warned of at the end of any of its runs."""
    fast_forward: bool = False
    """Whether the episodes that teach it nothing were skipped."""

    @property
    def label(self) -> str:
        """Its name, with its swept values."""
        return ", ".join([self.name, *(f"{key} = {value}" for key, value in self.swept.items())])

    def scores(self, score: Score = "regret") -> Floats:
        """The curves of `score`: `curves`, `dynamic_curves` or `loss_curves`."""
        known = {
            "regret": self.curves,
            "dynamic_regret": self.dynamic_curves,
            "loss": self.loss_curves,
        }
        if (curves := known.get(score)) is None:
            raise ValueError(f"`{self.name}` has no {score!r}; the scores are {', '.join(known)}")
        return curves

    def quantile(self, share: float, score: Score = "regret") -> float:
        """The final `score` that this `share` of the runs, from 0 to 1, stay below."""
        return float(np.quantile(self.scores(score)[:, -1], share))


def from_fields(fields: dict[str, Any]) -> Summary:
    for key in ("regret", "dynamic_regret", "loss", "exponent"):
        fields[key] = fields[key] and Estimate(*fields[key])
    for key in ("curves", "dynamic_curves", "loss_curves"):
        fields[key] = fields[key] and np.array(fields[key])
    fields["curve_episodes"] = np.array(fields["curve_episodes"], dtype=np.int64)
    return Summary(**fields)
