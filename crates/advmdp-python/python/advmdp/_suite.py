"""Scoring learners on a standard set of worlds."""

import tomllib
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from . import _native
from ._experiment import _plain, _with_flags
from ._learner import Kind, Learner, learner_kinds
from ._results import Results
from ._run import Progress, _display, run
from ._summary import Estimate
from ._values import Location, Scalar, whole


@dataclass(frozen=True)
class Mark:
    """How one learner did in one world of a suite."""

    learner: str
    world: str
    family: str
    """What the world tests: calm, sparse, changing, cyclic, reacting or hard."""
    score: str
    """`regret` in a world that reacts to play, and otherwise `dynamic regret`."""
    regret: Estimate
    """The final score."""
    share: Estimate
    """The mean score over uniform play's. It is negative if the learner beats every fixed policy."""
    slope: float | None
    """The power of the episode that the mean score grows as, over the last nine tenths of a run."""
    tuned: dict[str, Scalar]
    """The values that tuning chose for the keys that the learner sweeps."""


def _mark(fields: dict[str, Any]) -> Mark:
    fields.update(regret=Estimate(*fields["regret"]), share=Estimate(*fields["share"]))
    return Mark(**fields)


class Standings:
    """How each learner did in each world. `print` shows a table."""

    def __init__(self, native: _native.Standings, results: dict[str, Results]) -> None:
        self._native = native
        self.results = results
        """The results of each world's experiment. Those for tuning are under `tuning/WORLD`."""
        self.marks = [_mark(fields) for fields in native.marks()]
        """One for each learner in each world that it fits."""

    def __getitem__(self, learner: str) -> dict[str, Mark]:
        """The marks of `learner`, by world."""
        found = {mark.world: mark for mark in self.marks if mark.learner == learner}
        if not found:
            known = "`, `".join(dict.fromkeys(mark.learner for mark in self.marks))
            raise KeyError(f"unknown learner `{learner}`; expected one of `{known}`")
        return found

    def worst(self, learner: str) -> Mark:
        """The mark with the largest share of `learner`."""
        return max(self[learner].values(), key=lambda mark: mark.share.mean)

    def write(self, folder: Location) -> None:
        """Writes the page `suite.html` and the table `suite.csv`."""
        self._native.write(folder)

    def __repr__(self) -> str:
        return self._native.overview()


def suite(
    name: Literal["duels", "losses"],
    learners: Mapping[str, type[Learner]] | None = None,
    *,
    only: Sequence[str | Mapping[str, Any]] | None = None,
    size: Literal["quick", "full"] = "quick",
    episodes: int | None = None,
    seeds: int | None = None,
    out: Location | None = None,
    progress: bool | Progress = True,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Standings:
    """Runs learners on each world of a suite. A learner sits out a world that it doesn't fit.

    Args:
        name: The suite.
        learners: Your own kinds of learner, by name. Each enters with its defaults, unless `only`
            has an entry for it.
        only: The entries in place of the suite's own learners: kinds' names, or dicts as in an
            experiment's `learner`. A key with a list of values is tuned for each world, on other
            seeds than those that count.
        size: `quick` is 4 seeds of 100,000 episodes, and `full` is 8 seeds of 1,000,000.
        episodes: The episodes in each run, in place of the size's.
        seeds: The number of seeds, in place of the size's.
        out: A folder for the page, the table and each world's results, and to resume from.
        progress: As for `run`.
        threads: As for `run`.
        executor: As for `run`.
    """
    if not isinstance(learners, Mapping | None):
        raise TypeError("`learners` maps names to your own classes; list built-in kinds in `only`")
    if taken := sorted(learner_kinds().keys() & (learners or {}).keys()):
        raise ValueError(f"`{taken[0]}` is a built-in learner; give your own another name")
    kinds = [Kind(kind, learner) for kind, learner in (learners or {}).items()]
    entries = [only] if isinstance(only, str | Mapping) else list(only or [])
    entered = [entry.get("kind") if isinstance(entry, Mapping) else entry for entry in entries]
    request = {
        "size": size,
        "episodes": None if episodes is None else whole("episodes", episodes, 1),
        "seeds": None if seeds is None else whole("seeds", seeds, 1),
        "only": None if only is None else _plain("only", _with_flags(entries, kinds)),
        "also": [kind.name for kind in kinds if kind.name not in entered],
    }
    native = _native.Suite(name, request, (kinds, []))
    experiments = native.experiments()
    results: dict[str, Results] = {}
    with _display(progress) as show:
        for folder, toml in experiments:
            results[folder] = run(
                tomllib.loads(toml),
                out=None if out is None else Path(out, folder),
                learners=learners,
                progress=lambda share: show((len(results) + share) / len(experiments)),
                threads=threads,
                executor=executor,
            )
    standings = Standings(native.standings([part._native for part in results.values()]), results)
    if out is not None:
        standings.write(out)
    return standings
