"""One episode's truth, as arrays."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import MOST_ENTRIES, floats
from ._values import Floats, Integers, whole

_TOLERANCE = 1e-3 + 1e-12
"""How far from 1 chances may sum, as in the native half. It admits thirds written 0.333."""


@dataclass(frozen=True, eq=False, kw_only=True, init=False)
class World:
    """The losses or preferences of an episode, and its transitions.

    There are H steps, each with S states. Leading axes may be left out, and an array then holds for
    every step, or for every state too.
    """

    loss: ArrayLike | None = None
    """The mean losses, from 0 to 1, with the shape (H, S, A)."""
    preferences: ArrayLike | None = None
    """In place of `loss`, the chance that each row's arm beats each column's: (H, S, K, K).

    An action is then a pair, `left * K + right`, and A is K * K.
    """
    transitions: ArrayLike | None = None
    """The next state's probabilities: (H - 1, S, A, S), or (H, S, A, S). By default, uniform."""
    start: ArrayLike = 0
    """The first state, or a vector of probabilities."""
    horizon: int | None = None
    """H, where no array has that axis. By default, 1."""
    noise: Literal["bernoulli", "none"] = "bernoulli"
    """Whether a learner sees 0 or 1 with the mean `loss`, or `loss` itself."""
    objective: Literal["borda", "condorcet", "von-neumann"] = "borda"
    """With `preferences`, the winner that a pair's loss is measured against."""

    def __init__(
        self,
        *,
        loss: ArrayLike | None = loss,
        preferences: ArrayLike | None = preferences,
        transitions: ArrayLike | None = transitions,
        start: ArrayLike = start,
        horizon: int | None = horizon,
        noise: Literal["bernoulli", "none"] = noise,
        objective: Literal["borda", "condorcet", "von-neumann"] = objective,
    ) -> None:
        # A frozen dataclass's own `__init__` is slow, and an adversary may call it in every episode.
        fields = self.__dict__
        fields["loss"] = loss
        fields["preferences"] = preferences
        fields["transitions"] = transitions
        fields["start"] = start
        fields["horizon"] = horizon
        fields["noise"] = noise
        fields["objective"] = objective


@dataclass
class Flat:
    """A checked `World`, as the native half reads it."""

    shape: tuple[int, int, int]
    start: list[float]
    transitions: Floats | None
    values: Floats
    duels: bool
    is_bernoulli: bool
    objective: str


class Episodes(NamedTuple):
    """Several episodes of play. Each array has a row for an episode, and a column for a step."""

    states: Integers
    actions: Integers
    outcomes: Floats
    """A loss from 0 to 1, or with duels 1 if the left arm won and 0 if the right one did."""


def _refuse(key: str, values: Floats, is_good: NDArray[np.bool_], fault: str) -> None:
    if not is_good.all():
        place = np.unravel_index(np.argmin(is_good), is_good.shape)
        index = f"[{', '.join(map(str, place))}]" if place else ""
        raise ValueError(f"`{key}{index}` {fault.format(values[place])}")


def _chances(key: str, value: object) -> Floats:
    array = floats(key, value)
    _refuse(key, array, (array >= 0) & (array <= 1 + 1e-9), "is {}, but must be from 0 to 1")
    return np.minimum(array, 1.0)


def _distributions(key: str, value: object) -> Floats:
    array = _chances(key, value)
    sums = np.asarray(array.sum(axis=-1))
    _refuse(key, sums, np.abs(sums - 1) <= _TOLERANCE, "sums to {}, but must sum to 1")
    return array


def _values(world: World) -> Floats:
    """The losses or the preferences, with the actions as the last of up to three axes."""
    if (world.loss is None) == (world.preferences is None):
        raise ValueError("a `World` needs either `loss` or `preferences`, and not both")
    if world.loss is not None:
        loss = _chances("loss", world.loss)
        if not 1 <= loss.ndim <= 3 or not loss.size:
            raise ValueError(f"`loss` has the shape {loss.shape}, but must be (H, S, A)")
        return loss
    chances = _chances("preferences", world.preferences)
    if not 2 <= chances.ndim <= 4 or chances.shape[-1] != chances.shape[-2] or not chances.size:
        raise ValueError(f"`preferences` has the shape {chances.shape}, but must be (H, S, K, K)")
    sums = chances + chances.swapaxes(-1, -2)
    is_good = np.abs(sums - 1) <= _TOLERANCE
    _refuse("preferences", sums, is_good, "and its mirror sum to {}, not to 1")
    return chances.reshape(*chances.shape[:-2], -1)


def flatten(world: World) -> Flat:
    """Checks `world`, and works out the axes that it leaves out.

    Each field that it reads, but the values, must be in the native half's `Frame`.
    """
    if world.noise not in ("bernoulli", "none"):
        raise ValueError(f"`noise` is {world.noise!r}, but must be 'bernoulli' or 'none'")
    if world.noise == "none" and world.preferences is not None:
        raise ValueError("`noise` is for a `loss`; a duel is always won or lost")
    if world.objective != "borda" and world.preferences is None:
        raise ValueError("`objective` is for `preferences`; a `loss` is scored as it is")
    values = _values(world)
    given = None if world.transitions is None else floats("transitions", world.transitions)
    if given is not None and given.ndim not in (3, 4):
        raise ValueError(f"`transitions` has the shape {given.shape}, but must be (H - 1, S, A, S)")
    horizon = len(values) if values.ndim == 3 else 1
    if world.horizon is not None:
        horizon = whole("horizon", world.horizon, 1)
    elif values.ndim < 3 and given is not None:
        raise ValueError(
            "a `World` with `transitions` needs a `horizon`, or values for each step, since the transitions may leave out the last"
        )
    width = values.shape[-2] if values.ndim > 1 else 1 if given is None else given.shape[-1]
    shape = (horizon, width, values.shape[-1])
    if math.prod(shape) * (width if horizon > 1 else 1) > MOST_ENTRIES:
        raise ValueError(
            f"a world of {shape} is too large: the limit is {MOST_ENTRIES} transitions"
        )
    if values.ndim == 3 and len(values) != horizon:
        raise ValueError(
            f"the world has values for {len(values)} steps, but its horizon is {horizon}"
        )

    step = (*shape[1:], width)
    if given is None:
        moves = np.broadcast_to(1 / width, step)
    elif given.shape in (step, (horizon - 1, *step), (horizon, *step)):
        moves = _distributions("transitions", given if given.ndim == 3 else given[: horizon - 1])
    else:
        raise ValueError(
            f"`transitions` has the shape {given.shape}, but must be {(horizon - 1, *step)} or {step}"
        )
    if isinstance(world.start, int | np.integer) and 0 <= world.start < width:
        start = [float(state == world.start) for state in range(width)]
    elif np.shape(world.start) == (width,):
        start = _distributions("start", world.start).tolist()
    else:
        raise ValueError(f"`start` must be a state below {width}, or a vector of {width} chances")
    return Flat(
        shape,
        start,
        np.broadcast_to(moves, (horizon - 1, *step)).flatten(),
        values.flatten(),
        world.preferences is not None,
        world.noise == "bernoulli",
        str(world.objective),
    )
