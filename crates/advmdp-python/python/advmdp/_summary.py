"""One learner's results over all seeds."""

from dataclasses import InitVar, dataclass, field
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
    regret: Estimate | None
    """The final regret, unless `missing_regret` gives a reason."""
    exponent: Estimate | None
    """The power of the episode that the regret grows as within a run, unless a regret isn't positive.

    For growth across a sweep, see `Results.sweep_slopes`.
    """
    seconds: float
    """The time of all its runs, added up."""
    curve_episodes: Integers = field(repr=False)
    """The episodes that the curves are recorded at."""
    curves: Floats = field(repr=False)
    """The regret, with a row for each seed and a column for each of `curve_episodes`. A missing one is NaN."""
    by_score: InitVar[dict[str, Floats]]
    revisions: list[int]
    """The revisions of the algorithms that played its runs. Their curves may differ."""
    comparator: str
    """What the regret is against: `history-dependent` or `markov` policies, or `none`."""
    missing_regret: str | None = None
    """Why there is no regret, if there is none."""
    dynamic_regret: Estimate | None = None
    """The final regret against each episode's own best policy, where that is known."""
    loss: Estimate | None = None
    """The expected total loss, unless a run was stored without it."""
    scheduled: list[str] = field(default_factory=list)
    """The `parameters` that are only the last values of a schedule. Setting one makes it a constant."""
    diagnostics: dict[str, float] = field(default_factory=dict)
    """The mean over the seeds of the learner's own figures, such as `fallback_share`."""
    warnings: list[str] = field(default_factory=list)
    """What the learner warned of at the end of any of its runs."""
    fast_forward: bool = False
    """Whether the episodes that teach it nothing were skipped."""

    def __post_init__(self, by_score: dict[str, Floats]) -> None:
        # It is no field, so that a data frame of summaries has no column for it.
        vars(self)["_by_score"] = by_score

    @property
    def label(self) -> str:
        """Its name, with its swept values."""
        return ", ".join([self.name, *(f"{key} = {value}" for key, value in self.swept.items())])

    def scores(self, score: Score = "regret") -> Floats:
        """The curves of `score`, in the shape of `curves`."""
        known: dict[str, Floats] = vars(self)["_by_score"]
        if score not in known:
            reason = f", since {self.missing_regret}" if score == "regret" else ""
            raise ValueError(
                f"`{self.name}` has no {score!r}{reason}; its scores are {', '.join(known)}"
            )
        return known[score]

    def quantile(self, share: float, score: Score = "regret") -> float:
        """The final `score` that this `share` of the runs, from 0 to 1, stay below."""
        return float(np.quantile(self.scores(score)[:, -1], share))


@dataclass(frozen=True)
class SweepSlope:
    """One learner's final regret as a power of a swept number."""

    name: str
    key: str
    """The swept key, such as `episodes`."""
    others: dict[str, Scalar]
    """The values of the other swept keys."""
    slope: Estimate | None
    """The slope on log-log axes, unless a final regret isn't positive, or the means bend."""
    bends: bool
    """Whether the mean regrets bend too much on log-log axes to be a power."""


def from_fields(fields: dict[str, Any], seeds: int) -> Summary:
    for key in ("regret", "dynamic_regret", "loss", "exponent"):
        fields[key] = fields[key] and Estimate(*fields[key])
    fields["by_score"] = {score: np.array(curves) for score, curves in fields["by_score"].items()}
    missing = np.full((seeds, len(fields["curve_episodes"])), np.nan)
    fields["curves"] = fields["by_score"].get("regret", missing)
    fields["curve_episodes"] = np.array(fields["curve_episodes"], dtype=np.int64)
    return Summary(**fields)
