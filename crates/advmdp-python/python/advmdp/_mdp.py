"""MDPs with numeric losses or rewards, and their solutions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _gymnasium, _native
from ._values import Floats, Location, Name, Start, start_states, warn, whole

_FromRows: TypeAlias = tuple[list[str], list[str], _arrays.Rows, bool]
_FromFile: TypeAlias = tuple[str, bytes, str | None]


@dataclass(frozen=True, eq=False)
class Solution:
    """A policy, and what it achieves.

    Both arrays have the shape (horizon, states, actions), in the order of `Mdp.states` and
    `Mdp.actions`. Both are 0 for a state that no policy reaches at that step.
    """

    value: float
    """The expected total of an episode, in the MDP's own losses or rewards."""
    policy: Floats = field(repr=False)
    """The probability of each action."""
    occupancy: Floats = field(repr=False)
    """The probability that an episode plays that action in that state, at that step."""


def _numbered(count: int) -> list[str]:
    return [str(number) for number in range(count)]


def _start(start: Start | ArrayLike, width: int | None = None) -> list[tuple[str, float]]:
    """The start states, which where `width` is known may be a vector of probabilities."""
    if isinstance(start, str | int | np.integer | Mapping):
        return start_states(start)
    if np.shape(start) != (width,):
        vector = "" if width is None else f", or a vector of {width} probabilities"
        given = f"has the shape {np.shape(start)}" if np.ndim(start) else f"is {start!r}"
        raise ValueError(
            f"`start` {given}, but must be a state, "
            f"or a dict of states with their probabilities{vector}"
        )
    return start_states(dict(enumerate(np.asarray(start, dtype=np.float64))))


class Mdp:
    """An MDP with a horizon and a start. It can be solved, or be an experiment's environment.

    Give either `loss` or `reward`, with the shape (states, actions). `transitions` has the shape
    (states, actions, next states), or is a SciPy sparse matrix with a row for each
    `state * actions + action`. `start` is a state, or a distribution as a vector or a dict.

    `loss` or `reward` may also be (states, actions, next states). Either array may be given once for each step, along a first axis or as a list, and the steps may
    then differ in size. Learners then know state 2 of step 1 by the name `1:2`.
    """

    def __init__(
        self,
        transitions: ArrayLike | Sequence[Any],
        *,
        horizon: int,
        loss: ArrayLike | None = None,
        reward: ArrayLike | None = None,
        start: Start | ArrayLike = 0,
    ) -> None:
        if (loss is None) == (reward is None):
            raise ValueError("an MDP needs either `loss` or `reward`, and not both")
        key, payoffs = ("loss", loss) if reward is None else ("reward", reward)
        rows, widths = _arrays.from_arrays(transitions, key, payoffs, whole("horizon", horizon, 1))
        if widths is None:
            states = _numbered(rows.state.max() + 1)
            first = _start(start, len(states))
        else:
            states = [
                f"{step}:{state}" for step, width in enumerate(widths) for state in range(width)
            ]
            first = [(f"0:{state}", chance) for state, chance in _start(start, widths[0])]
        source = (states, _numbered(rows.action.max() + 1), rows, reward is not None)
        self.__setstate__((source, first, horizon, widths is not None))

    @classmethod
    def from_file(
        cls, path: Location, *, horizon: int, start: Start | None = None, world: Name | None = None
    ) -> Self:
        """The MDP in a table, as `advmdp solve` reads it.

        The start is the first row's state unless it is given. `world` chooses one of the models in
        a file that stacks several by `idoutcome`.
        """
        source = (str(path), Path(path).read_bytes(), None if world is None else str(world))
        mdp = cls.__new__(cls)
        mdp.__setstate__((source, None if start is None else _start(start), horizon, False))
        warn(mdp._table.notes)
        return mdp

    @classmethod
    def from_gymnasium(
        cls, env: Any, *, horizon: int | None = None, start: Start | ArrayLike | None = None
    ) -> Self:
        """The MDP in a Gymnasium environment's `P` table. A terminated episode earns no more.

        The horizon defaults to its time limit, and the start to its `initial_state_distrib`.
        A copy of it is played for a while, and if it doesn't do what `P` says, as with a wrapper
        that changes the rewards, there is a warning.
        """
        inner = getattr(env, "unwrapped", env)
        if not hasattr(inner, "P"):
            raise ValueError(f"{inner!r} has no `P` table, as FrozenLake and Taxi do")
        if horizon is None:
            horizon = _gymnasium.time_limit(env)
        if start is None:
            start = getattr(inner, "initial_state_distrib", None)
        if horizon is None:
            raise ValueError("the environment has no time limit; give a `horizon`")
        if start is None:
            raise ValueError("the environment has no `initial_state_distrib`; give a `start`")
        states, actions, rows = _gymnasium.read(inner.P)
        first = _start(start, len(states))
        if np.ndim(start):  # type: ignore[arg-type]
            first = [(str(states[int(place)]), chance) for place, chance in first]
        source = (list(map(str, states)), list(map(str, actions)), rows, True)
        mdp = cls.__new__(cls)
        mdp.__setstate__((source, first, horizon, False))
        order = [list(map(int, axis)) for axis in (mdp.states, mdp.actions)]
        if fault := _gymnasium.departure(env, order[0], order[1], mdp.solve().policy):
            warn([f"this is the MDP of `P`, but the environment may not follow `P`: {fault}"])
        return mdp

    def __getstate__(self) -> object:
        return self._source, self._start, self._horizon, self._is_layered

    def __setstate__(
        self, state: tuple[_FromRows | _FromFile, list[tuple[str, float]] | None, int, bool]
    ) -> None:
        source, start, horizon, self._is_layered = state
        self._source, self._horizon = source, whole("horizon", horizon, 1)
        table = _native.Table
        self._table = table.from_file(*source) if len(source) == 3 else table.from_rows(*source)
        self._start = [(self._table.first_state(), 1.0)] if start is None else start
        self._unrolled = self._table.unroll(self._start, self._horizon)
        states, self._actions = self._table.names()
        self._positions = {
            name: int(name.partition(":")[2]) if self._is_layered else position
            for position, name in enumerate(states)
        }
        self._states = _numbered(max(self._positions.values()) + 1) if self._is_layered else states

    def __repr__(self) -> str:
        states, actions = len(self._states), len(self._actions)
        return f"<Mdp of {states} states and {actions} actions, with horizon {self._horizon}>"

    @property
    def horizon(self) -> int:
        """The number of decisions in an episode."""
        return self._horizon

    @property
    def states(self) -> list[str]:
        """The names along the states' axis of a `Solution`."""
        return list(self._states)

    @property
    def actions(self) -> list[str]:
        """The names along the actions' axis of a `Solution`."""
        return list(self._actions)

    def value(self, policy: ArrayLike, *, discount: float = 1.0) -> float:
        """The expected total of an episode of `policy`, in the MDP's own losses or rewards.

        `policy` has the shape of `Solution.policy`, or (states, actions) for the same at each step.
        """
        actions = {name: position for position, name in enumerate(self._actions)}
        given, shape = (
            _arrays.floats("policy", policy),
            (self._horizon, len(self._states), len(actions)),
        )
        if given.shape not in (shape, shape[1:]):
            raise ValueError(
                f"`policy` has the shape {given.shape}, but must be {shape} or {shape[1:]}"
            )
        loss = self._unrolled.value(
            np.broadcast_to(given, shape), discount, self._positions, actions
        )
        return 0.0 - loss if self._table.has_rewards else loss

    def _rows(self) -> dict[str, str]:
        """The table as an experiment's text, with each row's own loss or reward."""
        if len(self._source) == 3:
            raise ValueError('for `noise = "rows"`, give the path of the file as the `mdp`')
        states, actions, rows, has_rewards = self._source
        header = (
            f"state,action,next_state,terminated,probability,{'reward' if has_rewards else 'loss'}"
        )
        lines = (
            f"{states[state]},{actions[action]},{states[after]},{after == _arrays.END},{chance},{payoff}"
            for state, action, after, chance, payoff in zip(
                *(axis.tolist() for axis in rows), strict=True
            )
        )
        return {"text": "\n".join([header, *lines])}

    def solve(self, eta: float | None = None, *, discount: float = 1.0) -> Solution:
        """The optimal policy, or with `eta` the entropy solution.

        That is the occupancy q which minimises eta * <q, loss> + sum(q * log(q)), with rewards
        negated and nothing rescaled. At each step, ended episodes are one more entry of q.
        With `discount`, step h, from 0, counts discount ** h times.
        """
        actions = {name: position for position, name in enumerate(self._actions)}
        loss, policy, occupancy = self._unrolled.solve(eta, discount, self._positions, actions)
        shape = (self._horizon, len(self._states), len(actions))
        value = 0.0 - loss if self._table.has_rewards else loss
        return Solution(value, policy.reshape(shape), occupancy.reshape(shape))
