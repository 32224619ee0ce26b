"""The results of an experiment, as arrays and as columns."""

from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _figures, _native
from ._summary import Estimate, Score, Summary, SweepSlope, from_fields
from ._values import Location, Scalar, warn


def _column(values: list[Scalar | None]) -> NDArray[Any]:
    """Names or swept values. Where a row has none, it is NaN among numbers."""
    if any(isinstance(value, str) for value in values):
        return np.array(values, dtype=object)
    return np.array([np.nan if value is None else value for value in values])


class Results:
    """The finished runs of an experiment. A notebook shows their plot, and `print` a table."""

    def __init__(self, native: _native.Results, reused: int = 0) -> None:
        self._native = native
        self.reused = reused
        """How many of the runs `run` found finished in its `out` folder."""

    @classmethod
    def open(cls, *folders: Location) -> Self:
        """The results in `folders`, and in any shards' folders inside them, merged."""
        native = _native.Results.open(list(folders))
        warn(native.warnings())
        return cls(native)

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
        seeds = len(self.seeds)
        return [from_fields(fields, seeds) for fields in self._native.summaries()]

    def _named(self, name: str) -> list[Summary]:
        found = [summary for summary in self.summaries if summary.name == name]
        if not found:
            known = "`, `".join(dict.fromkeys(summary.name for summary in self.summaries))
            raise KeyError(f"unknown learner `{name}`; expected one of `{known}`")
        return found

    def __getitem__(self, name: str) -> Summary:
        """The summary of the learner called `name`, if it has just one."""
        found = self._named(name)
        if len(found) > 1:
            raise ValueError(f"`{name}` is in {len(found)} cells of a sweep; look in `summaries`")
        return found[0]

    # Without this, Python would iterate by asking for the learner called 0.
    __iter__ = None

    def curves(self) -> dict[str, NDArray[Any]]:
        """The columns of `curves.csv`, for `pandas.DataFrame`."""
        return {
            name: _column(cells) if isinstance(cells, list) else cells
            for name, cells in self._native.curves()
        }

    @property
    def remarks(self) -> list[str]:
        """What a reader should know, such as that the feedback has no noise, or that the runs span revisions."""
        return self._native.remarks()

    def table(self, score: Score = "regret") -> list[dict[str, Any]]:
        """A record for each summary: `learner`, its swept values, the `mean`, `low`, `high` and `median` of the final `score`, and whether that is `exact`."""
        return _figures.table(self.summaries, score)

    def to_latex(self, score: Score = "regret") -> str:
        """`table`, rounded, as a LaTeX `tabular` that needs no package."""
        return _figures.latex(self.summaries, score)

    @cached_property
    def sweep_slopes(self) -> list[SweepSlope]:
        """Each learner's final regret as a power of each swept key whose values are positive numbers."""
        found = self._native.sweep_slopes()
        for fields in found:
            fields["slope"] = fields["slope"] and Estimate(*fields["slope"])
        return [SweepSlope(**fields) for fields in found]

    def plot(
        self,
        ax: Any = None,
        *,
        score: Score = "regret",
        against: str | None = None,
        curves: bool = False,
    ) -> Any:
        """Draws the mean `score` and its 95% band on Matplotlib's axes `ax`, or on new ones, and returns them.

        If a number is swept for every learner, it draws the final score against that number, or against
        the swept key `against`. Otherwise, or with `curves`, it draws each curve over the episodes.
        """
        if curves and against is not None:
            raise ValueError("give either `curves` or `against`, and not both")
        key = None if curves else _figures.swept_number(self.summaries, against)
        return _figures.plot(self.summaries, ax, score, key)

    def difference(
        self, one: str | Summary, other: str | Summary, score: Score = "regret"
    ) -> tuple[Estimate, float | None]:
        """The final `score` of `one` minus that of `other`, seed by seed, and its two-sided p-value."""
        for name in (one, other):
            if isinstance(name, str) and len(found := self._named(name)) > 1:
                raise ValueError(
                    f"`{name}` is in {len(found)} cells of a sweep; `differences` compares the "
                    "learners in each cell, and `difference` also takes two of `summaries`"
                )
        first, second = (self[it] if isinstance(it, str) else it for it in (one, other))
        interval, p_value = _native.paired(
            (first.scores(score)[:, -1] - second.scores(score)[:, -1]).tolist()
        )
        return Estimate(*interval), p_value

    def differences(self, one: str, other: str, score: Score = "regret") -> list[dict[str, Any]]:
        """`difference` in each cell of a sweep, as records of `swept`, `mean`, `low`, `high` and `p_value`.

        Two summaries are compared if they agree on the keys that both sweep.
        """
        records = []
        for first, second in product(self._named(one), self._named(other)):
            swept = first.swept | second.swept
            if first.swept.items() <= swept.items():
                estimate, p_value = self.difference(first, second, score)
                records.append({"swept": swept, **estimate._asdict(), "p_value": p_value})
        return records

    def worst(self, key: str, score: Score = "regret") -> list[Summary]:
        """Of the summaries that differ only in the swept `key`, the one with the highest mean `score`.

        With `episodes` swept too, that is the worst case at each T, which is what a bound speaks of.
        """
        if all(key not in summary.swept for summary in self.summaries):
            raise ValueError(f"`{key}` is not swept")
        groups: dict[str, list[Summary]] = {}
        for summary in self.summaries:
            others = [item for item in summary.swept.items() if item[0] != key]
            groups.setdefault(repr((summary.name, others)), []).append(summary)
        return [
            max(group, key=lambda it: it.scores(score)[:, -1].mean()) for group in groups.values()
        ]

    def _repr_svg_(self) -> str:
        return self._native.regret_svg()

    def __repr__(self) -> str:
        reused = [f"Finished runs reused: {self.reused}."] if self.reused else []
        remarks = map(_native.printable, self.remarks)
        return "\n".join([self._native.overview(), *remarks, *reused])
