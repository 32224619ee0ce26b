"""Experiments, from a file or a dict."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _native
from ._learner import Kind
from ._mdp import Mdp
from ._values import Location, scalar


def example(name: str = "demo") -> dict[str, Any]:
    """A built-in experiment, as a dict to change or to `run`. `advmdp example` lists them."""
    return tomllib.loads(_native.example(name))


def _plain(key: str, value: object) -> Any:
    """`value` in the types that the engine takes."""
    if isinstance(value, Mdp) and key == "mdp":
        return value._table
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
    return {**lent[0], **environment} if lent else environment


def load(experiment: Location | Mapping[str, Any], kinds: list[Kind]) -> _native.Experiment:
    """The experiment in a file or a dict."""
    if not isinstance(experiment, Mapping):
        return _native.Experiment.from_file(experiment, kinds)
    if "environment" in experiment:
        experiment = {**experiment, "environment": _environment(experiment["environment"])}
    return _native.Experiment.from_data(_plain("experiment", experiment), kinds)
