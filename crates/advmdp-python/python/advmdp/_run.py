"""Running an experiment, here or through an executor."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from typing import Any, TypeAlias, TypedDict

from . import _native
from ._adversary import Adversary
from ._adversary import Kind as AdversaryKind
from ._experiment import Kinds, load
from ._learner import Kind, Learner
from ._results import Results
from ._values import Location, warn, whole

Progress: TypeAlias = Callable[[float], object]


class RunOptions(TypedDict, total=False):
    """The arguments of `run` that `tune` passes on."""

    learners: Mapping[str, type[Learner]] | None
    environments: Mapping[str, type[Adversary]] | None
    progress: bool | Progress
    threads: int | None
    executor: Executor | None
    shards: int | None


DEFAULT_SHARDS = 256
"""Each task reads and checks the whole experiment again, so thousands of them would be slow."""


def run(
    experiment: Location | Mapping[str, Any],
    *,
    out: Location | None = None,
    learners: Mapping[str, type[Learner]] | None = None,
    environments: Mapping[str, type[Adversary]] | None = None,
    progress: bool | Progress = True,
    threads: int | None = None,
    executor: Executor | None = None,
    shards: int | None = None,
) -> Results:
    """Runs every learner on every seed. The curves are the command line's, to the bit.

    Args:
        experiment: A TOML file, or a dict with the same keys, which `advmdp.options` has types for.
            In a dict, an `Mdp` can be the
            `environment`, or a world's `mdp`. A `World` or a (T, H, S, A) array of losses can be
            the `environment`, and an array or a data frame a world's `preferences`.
        out: A folder for the results. A run that was stopped goes on from what it left there.
        learners: Your own kinds of learner, by the names that the experiment calls them.
        environments: Your own kinds of environment, likewise.
        progress: Whether to show a bar, or a function to call with the share that is done.
        threads: The most runs at once: one for each core, or with an `executor` one in each task.
        executor: Any `concurrent.futures.Executor`, such as Dask's `client.get_executor()`.
        shards: The tasks to give the `executor`: one for each run, up to 256.
    """
    if executor is None and shards is not None:
        raise ValueError("`shards` is the number of tasks for an `executor`, and there is none")
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError("`executor` must be an Executor; for Dask, pass `client.get_executor()`")
    threads = None if threads is None else whole("threads", threads, 1)
    kinds = (
        [Kind(name, learner) for name, learner in (learners or {}).items()],
        [AdversaryKind.of(name, kind) for name, kind in (environments or {}).items()],
    )
    with _hint_at_own_kinds():
        native = load(experiment, kinds)
    warn(native.check())
    with _display(progress) as show:
        if executor is None:
            results = native.run(out, threads, None, show)
            reused = results.reused()
        else:
            wanted = DEFAULT_SHARDS if shards is None else whole("shards", shards, 1)
            count = min(wanted, native.run_count())
            results, reused = _distribute(native, kinds, executor, count, threads or 1, out, show)
        show(1.0)
    warn(native.later_warnings(results) + results.warnings())
    return Results(results, reused)


@contextmanager
def _hint_at_own_kinds() -> Iterator[None]:
    """An unknown kind may be a class of the user's that wasn't passed."""
    try:
        yield
    except KeyError as error:
        for noun in ("learner", "environment"):
            if f"unknown {noun} kind" in str(error):
                hint = f"(for a class of your own, pass `{noun}s={{name: class}}`)"
                raise KeyError(f"{error.args[0]} {hint}") from None
        raise


@contextmanager
def _display(progress: bool | Progress) -> Iterator[Progress]:
    if callable(progress):
        yield progress
    elif progress:
        from tqdm import tqdm  # It takes as long to import as a small experiment does to run.

        style = "{bar} {percentage:3.0f}%, {elapsed} so far"
        with tqdm(total=10_000, bar_format=style, delay=0.5, leave=False, miniters=0) as bar:
            yield lambda share: bar.update(int(share * 10_000) - bar.n)
    else:
        yield lambda share: None


def _run_shard(
    version: str, toml: str, kinds: Kinds, threads: int, shard: tuple[int, int]
) -> _native.Results:
    """A worker's task. It touches no file, so it can be run again anywhere."""
    if version != _native.VERSION:
        raise ValueError(f"a worker has advmdp {_native.VERSION}, but the caller has {version}")
    return _native.Experiment.from_toml(toml, kinds).run(None, threads, shard, None)


def _distribute(
    native: _native.Experiment,
    kinds: Kinds,
    executor: Executor,
    count: int,
    threads: int,
    out: Location | None,
    show: Progress,
) -> tuple[_native.Results, int]:
    """Merges `count` shards. Each is kept in `out` when it arrives, and is not made twice.

    It also counts the runs that were already there.
    """
    if out is not None and not native.fits(out):
        raise ValueError(
            f"{out} holds a different experiment. It is left as it is; choose another folder"
        )
    toml = native.to_toml()
    parts: list[_native.Results] = []
    pending: set[Future[_native.Results]] = set()
    try:
        for shard in ((index, count) for index in range(count)):
            if out is not None and native.has_finished(out, shard):
                parts.append(native.run(out, 1, shard, None))
            else:
                pending.add(
                    executor.submit(_run_shard, _native.VERSION, toml, kinds, threads, shard)
                )
        while pending:
            show(len(parts) / count)
            done, pending = wait(pending, timeout=0.5, return_when=FIRST_COMPLETED)
            for future in done:
                parts.append(future.result() if out is None else future.result().add_to(out))
    finally:
        for future in pending:
            future.cancel()
    results = _native.Results.merge(parts)
    if out is not None:
        results.write(out)
    return results, sum(part.reused() for part in parts)
