"""The results of an experiment, as arrays and as columns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._values import Floats, Integers, Location, Scalar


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


def _summary(fields: dict[str, Any]) -> Summary:
    for key in ("regret", "dynamic_regret", "loss", "exponent"):
        fields[key] = fields[key] and Estimate(*fields[key])
    for key in ("curves", "dynamic_curves", "loss_curves"):
        fields[key] = fields[key] and np.array(fields[key])
    fields["curve_episodes"] = np.array(fields["curve_episodes"], dtype=np.int64)
    return Summary(**fields)


def _shown(name: str, estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    spread = "" if estimate.high is None else f" ± {estimate.high - estimate.mean:.1f}"
    return f"  {name} {estimate.mean:.1f}{spread}"


def _column(values: list[Scalar | None]) -> NDArray[Any]:
    """A swept value for each summary. Where one has none, it is NaN among numbers."""
    if any(isinstance(value, str) for value in values):
        return np.array(values, dtype=object)
    return np.array([np.nan if value is None else value for value in values])


class Results:
    """The finished runs of an experiment. A notebook shows their plot, and `print` a table."""

    def __init__(self, native: _native.Results) -> None:
        self._native = native

    @classmethod
    def open(cls, *folders: Location) -> Self:
        """The results in `folders`, and in any shards' folders inside them, merged."""
        return cls(_native.Results.open(list(folders)))

    def write(self, folder: Location) -> None:
        """Writes a result folder, with `curves.csv`, `summary.json`, the plot and the report."""
        self._native.write(folder)

    @property
    def seeds(self) -> list[int]:
        """The seeds, in rising order."""
        return self._native.seeds()

    @cached_property
    def summaries(self) -> list[Summary]:
        """One for each learner, in each cell of a sweep."""
        return [_summary(fields) for fields in self._native.summaries()]

    def __getitem__(self, name: str) -> Summary:
        """The summary of the learner called `name`, if it has just one."""
        found = [summary for summary in self.summaries if summary.name == name]
        if not found:
            known = "`, `".join(dict.fromkeys(summary.name for summary in self.summaries))
            raise KeyError(f"unknown learner `{name}`; expected one of `{known}`")
        if len(found) > 1:
            raise ValueError(f"`{name}` is in {len(found)} cells of a sweep; look in `summaries`")
        return found[0]

    # Without this, Python would iterate by asking for the learner called 0.
    __iter__ = None

    def curves(self) -> dict[str, NDArray[Any]]:
        """The columns of `curves.csv`, for `pandas.DataFrame`."""
        summaries, seeds = self.summaries, self.seeds
        sizes = [summary.curves.size for summary in summaries]
        points = [summary.curve_episodes for summary in summaries]
        columns = {
            "learner": np.repeat(_column([summary.name for summary in summaries]), sizes),
            "seed": np.concatenate([np.repeat(seeds, len(episodes)) for episodes in points]),
            "episode": np.concatenate([np.tile(episodes, len(seeds)) for episodes in points]),
            "regret": np.concatenate([summary.curves.ravel() for summary in summaries]),
        }
        swept = sorted({key for summary in summaries for key in summary.swept})
        if swept:
            columns["cell"] = np.repeat([summary.cell for summary in summaries], sizes)
        for key in swept:
            values = _column([summary.swept.get(key) for summary in summaries])
            columns[key] = np.repeat(values, sizes)
        if any(summary.loss is not None for summary in summaries):
            for key, name in (("dynamic_regret", "dynamic_curves"), ("loss", "loss_curves")):
                curves = (getattr(summary, name) for summary in summaries)
                columns[key + "_" * (key in swept)] = np.concatenate(
                    [np.full(size, np.nan) if curve is None else curve.ravel() for curve, size in zip(curves, sizes, strict=True)]
                )
        return columns

    def _repr_svg_(self) -> str:
        return self._native.regret_svg()

    def __repr__(self) -> str:
        def label(summary: Summary) -> str:
            swept = (f"{key} = {value}" for key, value in summary.swept.items())
            return ", ".join([summary.name, *swept])

        width = max(len(label(summary)) for summary in self.summaries)
        lines = []
        for summary in self.summaries:
            scores = {"regret": summary.regret, "dynamic regret": summary.dynamic_regret, "loss": summary.loss}
            shown = "".join(_shown(name, estimate) for name, estimate in scores.items())
            scoring = "" if summary.exact else " (sampled)"
            lines.append(f"{label(summary):{width}}{shown}{scoring}")
        return "\n".join(lines)
