"""Experiments, from a file or a dict."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, cast

import numpy as np

from . import _adversary, _learner, _native
from ._mdp import Mdp
from ._source import source
from ._values import Floats, Location, flag, scalar
from ._world import World

Kinds: TypeAlias = tuple[list[_learner.Kind], list[_adversary.Kind]]


def example(name: str = "demo") -> dict[str, Any]:
    """A built-in experiment, as a dict to change or to `run`. `advmdp example` lists them."""
    return tomllib.loads(_native.example(name))


def _plain(key: str, value: object) -> Any:
    """`value` in the types that the engine takes."""
    if isinstance(value, Mdp) and key == "mdp":
        return value._table
    if isinstance(value, World):
        raise ValueError(f"a `World` is a whole `environment`, and can't be in `{key}`")
    if isinstance(value, type):
        argument = "environments" if issubclass(value, _adversary.Adversary) else "learners"
        raise ValueError(
            f'`{key}` is the class `{value.__name__}`; write `{{"kind": "mine"}}` there, '
            f'and pass `{argument}={{"mine": {value.__name__}}}`'
        )
    if key == "preferences" and not isinstance(value, str | os.PathLike | Mapping):
        return {"text": cast(bytes, source(value)).decode()}
    if isinstance(value, Mapping):
        return {str(name): _plain(str(name), item) for name, item in value.items()}
    if isinstance(value, np.ndarray):
        return _plain(key, value.tolist())
    if isinstance(value, list | tuple | range):
        return [_plain(key, item) for item in value]
    return scalar(key, os.fspath(value) if isinstance(value, os.PathLike) else value)


def _environment(environment: Any) -> Any:
    """An `Mdp` becomes a `files` environment. Worlds that are `Mdp`s lend their horizon and start."""
    if isinstance(environment, Mdp):
        environment = {"kind": "files", "world": [{"mdp": environment}]}
    worlds = environment.get("world") if isinstance(environment, Mapping) else None
    mdps = [
        world["mdp"]
        for world in (worlds if isinstance(worlds, Sequence) else [worlds])
        if isinstance(world, Mapping) and isinstance(world.get("mdp"), Mdp)
    ]
    lent = [
        {"horizon": mdp.horizon, "start": {state: p for state, p in mdp._start if p}}
        for mdp in mdps
    ]
    for key in ("horizon", "start"):
        if any(other[key] != lent[0][key] for other in lent) and key not in environment:
            raise ValueError(f"the worlds differ in their `{key}`; give the environment its own")
    return _with_feedback({**lent[0], **environment}, mdps) if lent else environment


def _with_feedback(environment: dict[str, Any], mdps: list[Mdp]) -> dict[str, Any]:
    """An `Mdp` reaches the engine as mean losses, so rows need its text, and rewards the other sign."""
    worlds = environment["world"]
    if "rows" in np.atleast_1d(environment.get("noise", "")).tolist():
        environment["world"] = [
            {**world, "mdp": world["mdp"]._rows()} if isinstance(world.get("mdp"), Mdp) else world
            for world in (worlds if isinstance(worlds, Sequence) else [worlds])
        ]
    elif "loss_range" in environment and any(mdp._table.has_rewards for mdp in mdps):
        ends = np.asarray(environment["loss_range"])
        if ends.shape != (2,) or not all(mdp._table.has_rewards for mdp in mdps):
            raise ValueError("`loss_range` must be two numbers, in units that all the worlds share")
        environment["loss_range"] = (0.0 - ends[::-1]).tolist()
    return environment


def _sequence(losses: Floats) -> World:
    if losses.ndim != 4:
        raise ValueError(
            f"an `environment` that is an array must be (T, H, S, A), and is {losses.shape}. For a "
            "bandit's (T, A), give `losses[:, None, None]`; for one fixed world, `World(loss=losses)`"
        )
    return World(loss=losses, noise="none")


def _with_flags(entry: Any, kinds: Sequence[_learner.Kind | _adversary.Kind]) -> Any:
    """A user's class takes its flags as numbers, so True and False go as 1 and 0."""
    if isinstance(entry, list | tuple):
        return [_with_flags(item, kinds) for item in entry]
    for kind in kinds:
        if isinstance(entry, Mapping) and entry.get("kind") == kind.name:
            given = {key: np.ravel(entry[key]).tolist() for key in kind.flags if key in entry}
            return {**entry} | {
                key: np.reshape([int(flag(key, it)) for it in values], np.shape(entry[key]))
                for key, values in given.items()
                if any(isinstance(it, bool) for it in values)
            }
    return entry


def load(experiment: Location | Mapping[str, Any], kinds: Kinds) -> _native.Experiment:
    """The experiment in a file or a dict. An environment that is arrays is added to `kinds`."""
    if not isinstance(experiment, Mapping):
        return _native.Experiment.from_file(experiment, kinds)
    given = experiment.get("environment")
    if isinstance(given, World | np.ndarray):
        world = given if isinstance(given, World) else _sequence(given)
        kinds[1].append(_adversary.Arrays(world).kind())
        noise = {} if world.loss is None else {"noise": world.noise}
        experiment = {**experiment, "environment": {"kind": "arrays", **noise}}
    elif "environment" in experiment:
        environment = _with_flags(_environment(given), kinds[1])
        experiment = {**experiment, "environment": environment}
    if "learner" in experiment:
        experiment = {**experiment, "learner": _with_flags(experiment["learner"], kinds[0])}
    return _native.Experiment.from_data(_plain("experiment", experiment), kinds)
