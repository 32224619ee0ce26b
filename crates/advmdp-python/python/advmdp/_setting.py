"""What a learner is told in advance."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arena import duel_table
from ._mdp import Mdp
from ._values import Floats, Integers, Location, Name, Start, names, start_states, warn, whole

Bounds: TypeAlias = tuple[float, float]


def _range(loss: Bounds | None, reward: Bounds | None) -> tuple[bool, float, float]:
    """Whether the outcomes are rewards, and the least and the greatest."""
    key, bounds = ("loss", loss) if reward is None else ("reward", reward)
    if bounds is None or (loss is not None and reward is not None):
        raise ValueError("give the range of either `loss` or `reward`, as (least, greatest)")
    if np.shape(bounds) != (2,):
        raise ValueError(f"`{key}` is {bounds!r}, but must be (least, greatest), and finite")
    return reward is not None, float(bounds[0]), float(bounds[1])


def _later(later: Iterable[Iterable[Name]]) -> list[list[str]]:
    return [names(f"later[{index}]", states) for index, states in enumerate(later)]


class Setting:
    """What a learner knows before its first episode. It never holds losses or preferences.

    Make one with `duels`, `known_duels`, `numeric` or `of`, for a `Live` or an `Agent`. The other
    members are for a `Learner`, to which states are numbers that count through all the steps.
    """

    def __init__(self, native: _native.Setting) -> None:
        self._native = native

    @classmethod
    def duels(
        cls,
        arms: Iterable[Name],
        *,
        start: Start = "start",
        later: Iterable[Iterable[Name]] = (),
        ended_loss: float | None = None,
    ) -> Self:
        """Duels among `arms`, with unknown transitions.

        `later` lists the states that each step after the first can be in. Without it, this is a
        dueling bandit. With `ended_loss`, from 0 to 1, an episode may end after any step, and each
        step after that loses so much.
        """
        first = start_states(start)
        return cls(_native.Setting.duels(names("arms", arms), first, _later(later), ended_loss))

    @classmethod
    def known_duels(
        cls,
        arms: Iterable[Name],
        mdp: Location | Iterable[Sequence[Any]],
        *,
        horizon: int,
        start: Start | None = None,
        ended_loss: float | None = None,
    ) -> Self:
        """Duels among `arms`, with the transitions in the preference MDP table `mdp`.

        That is a path, a data frame, or rows of (state, left, right, next_state, probability), in
        which `*` is any arm and a `next_state` of `None` ends the episode.

        The start is the first row's state unless it is given. `ended_loss` is required if an
        episode can end early.
        """
        native, notes = _native.Setting.known_duels(
            names("arms", arms),
            duel_table(mdp),
            whole("horizon", horizon, 1),
            None if start is None else start_states(start),
            ended_loss,
        )
        warn(notes)
        return cls(native)

    @classmethod
    def numeric(
        cls,
        actions: Iterable[Name],
        *,
        loss: Bounds | None = None,
        reward: Bounds | None = None,
        start: Start = "start",
        later: Iterable[Iterable[Name]] = (),
        can_end: bool = False,
    ) -> Self:
        """Numeric feedback, in the range `loss` or `reward`, with unknown transitions.

        `later` lists the states that each step after the first can be in. Without it, this is a
        bandit. With `can_end`, an episode may end after any step, and earns 0 from then on.
        """
        units, first = _range(loss, reward), start_states(start)
        return cls(
            _native.Setting.numeric(
                names("actions", actions), first, _later(later), units, bool(can_end)
            )
        )

    @classmethod
    def of(cls, mdp: Mdp, *, loss: Bounds | None = None, reward: Bounds | None = None) -> Self:
        """Numeric feedback in `mdp`, whose transitions are shown to the learners that need them.

        The range is that of the MDP's own losses or rewards and 0, unless another is given.
        """
        units = None if loss is None and reward is None else _range(loss, reward)
        return cls(_native.Setting.of(mdp._unrolled, mdp._table, units))

    @cached_property
    def _states(self) -> list[tuple[int, str, int, bool]]:
        return self._native.states()

    @property
    def horizon(self) -> int:
        """The number of decisions in an episode."""
        return self._native.horizon()

    @property
    def episodes(self) -> int | None:
        """The number of episodes, if it is known."""
        return self._native.episodes()

    @property
    def arms(self) -> list[str]:
        """With duels the arms, and action `left * len(arms) + right` is a pair. Otherwise empty."""
        return self._native.arms()

    @property
    def ended_loss(self) -> float:
        """What each step after an early end loses, from 0 to 1."""
        return self._native.ended_loss()

    @cached_property
    def start(self) -> Floats:
        """The probability of each state of the first step."""
        return np.array(self._native.start())

    @cached_property
    def steps(self) -> Integers:
        """The step that each state is in."""
        return np.array([state[0] for state in self._states], dtype=np.int64)

    @cached_property
    def state_names(self) -> list[str]:
        """The name of each state."""
        return [state[1] for state in self._states]

    @cached_property
    def action_mask(self) -> NDArray[np.bool_]:
        """Which actions each state has. Its shape, (states, actions), is that of a policy."""
        counts = np.array([state[2] for state in self._states])
        return np.asarray(np.arange(counts.max()) < counts[:, None])

    @cached_property
    def ended(self) -> NDArray[np.bool_]:
        """Whether each state is the one that an episode is in, at that step, once it has ended."""
        return np.array([state[3] for state in self._states])

    def action_names(self, state: int) -> list[str]:
        """The names of the actions of `state`."""
        return self._native.action_names(whole("state", state))

    def successors(self, state: int, action: int) -> dict[int, float]:
        """The states that can follow, with their probabilities, if the transitions are known."""
        return dict(self._native.successors(whole("state", state), whole("action", action)))
