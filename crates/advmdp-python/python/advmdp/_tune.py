"""Choosing each learner's options on some seeds, and reporting them on others."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from ._results import Results
from ._run import RunOptions, run
from ._summary import Score
from ._values import Location, Scalar, warn, whole

DEFAULT_SEEDS = 8
FIRST_TUNING_SEED = 1000


@dataclass(frozen=True)
class Tuned:
    """What `tune` found."""

    chosen: dict[str, dict[str, Scalar]]
    """For each learner, the best of its swept values."""
    results: Results
    """The runs with those values, on the experiment's own seeds."""
    sweep: Results
    """The runs that they were chosen by."""


def _best(sweep: Results, name: str, keys: list[str], score: Score) -> dict[str, Scalar]:
    totals: dict[tuple[Scalar, ...], float] = {}
    for summary in (summary for summary in sweep.summaries if summary.name == name):
        cell = tuple(summary.swept[key] for key in keys)
        totals[cell] = totals.get(cell, 0.0) + summary.scores(score)[:, -1].mean()
    best = min(totals, key=lambda cell: totals[cell])
    for key, value, tried in zip(keys, best, zip(*totals, strict=True), strict=True):
        if not isinstance(value, str) and value in (min(tried), max(tried)):
            warn(
                [f"`{name}`: the best `{key}`, {value}, is at the edge of its grid; widen the grid"]
            )
    return dict(zip(keys, best, strict=True))


def tune(
    experiment: Mapping[str, Any],
    *,
    seeds: int | Iterable[int] = DEFAULT_SEEDS,
    score: Score = "regret",
    out: Location | None = None,
    **options: Unpack[RunOptions],
) -> Tuned:
    """Picks each learner's best cell of its sweep on `seeds`, and runs that on the experiment's own.

    `seeds` is a list of seeds, or how many to take from 1000 up.
    The best has the least mean `score`, added up over any sweep of the environment. There is a
    warning if it lies at the edge of the grid. `out` gets the folders `sweep` and `results`, and
    `options` go to `run`.
    """
    if not isinstance(experiment, Mapping):
        raise TypeError("`tune` takes a dict; `tomllib.load` reads an experiment's file into one")
    if not isinstance(seeds, Iterable):
        seeds = range(FIRST_TUNING_SEED, FIRST_TUNING_SEED + whole("seeds", seeds, 1))
    seeds = list(seeds)
    own = experiment.get("seeds", DEFAULT_SEEDS)
    reported = range(int(own)) if np.ndim(own) == 0 else own
    if shared := [seed for seed in seeds if seed in reported]:
        raise ValueError(
            f"seed {shared[0]} would be both tuned on and reported; give other `seeds`"
        )
    folders = [None if out is None else Path(out, name) for name in ("sweep", "results")]
    sweep = run({**experiment, "seeds": seeds}, out=folders[0], **options)
    given, chosen, tuned = experiment["learner"], {}, []
    for learner in [given] if isinstance(given, Mapping) else given:
        name = learner.get("name", learner["kind"])
        chosen[name] = _best(
            sweep, name, [key for key in learner if np.size(learner[key]) > 1], score
        )
        tuned.append({**learner, **chosen[name]})
    return Tuned(chosen, run({**experiment, "learner": tuned}, out=folders[1], **options), sweep)
