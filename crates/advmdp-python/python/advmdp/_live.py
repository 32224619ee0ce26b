"""Learners in a live system, in the system's own names."""

from collections.abc import Iterable
from typing import ClassVar, NamedTuple, Self

import numpy as np

from . import _native
from ._native import Episode
from ._setting import Setting
from ._values import Floats, Location, Name, Scalar, scalar, warn, whole


class Duel(NamedTuple):
    """Two arms to show. If they are the same, show that one option, and report a tie."""

    step: int
    """The step of the episode, from 0, to report the vote for."""
    left: str
    right: str


class _Driven:
    """The driver of a learner. `Live` and `Agent` each add the verbs of their feedback."""

    _duels: ClassVar[bool]

    def __init__(
        self,
        kind: str,
        setting: Setting,
        *,
        seed: int | None = None,
        episodes: int | None = None,
        **options: Scalar,
    ) -> None:
        """A new learner. It needs a `seed`: the same seed and the same calls give the same choices.

        `options` are its kind's keys. It needs no number of `episodes`, but can tune itself to one.
        """
        if seed is None:
            raise TypeError(
                f"`{type(self).__name__}` needs a `seed` for its random choices, such as `seed=0`"
            )
        if not isinstance(setting, Setting):
            raise TypeError(f"`setting` is {setting!r}, but must be an `advmdp.Setting`")
        self._check_feedback(setting._native)
        self._native = _native.Agent(
            kind,
            setting._native,
            {key: scalar(key, value) for key, value in options.items()},
            whole("seed", seed),
            None if episodes is None else whole("episodes", episodes, 1),
        )
        warn(self._native.warnings())

    @classmethod
    def _check_feedback(cls, setting: _native.Setting) -> None:
        if bool(setting.arms()) != cls._duels:
            feedback, other = ("numeric", "Agent") if cls._duels else ("duels", "Live")
            raise ValueError(f"the feedback here is {feedback}, which needs an `advmdp.{other}`")

    @classmethod
    def load(cls, path: Location, setting: Setting | None = None) -> tuple[Self, list[Episode]]:
        """The learner and the open episodes in a checkpoint.

        A `setting` must be the one that it was saved with. It is needed only if the checkpoint is
        of numeric outcomes and holds no units, as those of format 1 don't.
        """
        loaded = cls.__new__(cls)
        loaded._native, episodes = _native.Agent.load(path)
        cls._check_feedback(loaded._native.setting())
        loaded._native.confirm_setting(str(path), None if setting is None else setting._native)
        return loaded, episodes

    def __getstate__(self) -> bytes:
        return self._native.to_bytes([])

    def __setstate__(self, state: bytes) -> None:
        self._native = _native.Agent.from_bytes(state)[0]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._native.kind()}>"

    @property
    def parameters(self) -> dict[str, Scalar]:
        """The parameters in force, whether they were set or derived."""
        return self._native.parameters()

    def policy(self) -> Floats:
        """The probabilities that it acts by just now, in the shape of `Setting.action_mask`.

        It is an error for a learner whose choice depends on more than the state.
        """
        mask = Setting(self._native.setting()).action_mask
        policy = np.zeros(mask.shape)
        policy[mask] = self._native.policy()
        return policy

    def begin(self) -> Episode:
        """Opens an episode. Keep it until its outcomes are in."""
        return self._native.begin()

    def end(self, episode: Episode) -> None:
        """Says that the process itself ended after the last step, as a terminated one does.

        An episode that was merely cut short goes straight to `finish`.
        """
        self._native.end(episode)

    def finish(self, episode: Episode) -> None:
        """Learns from `episode` and closes it. It may be cut short, and may lack outcomes."""
        self._native.finish(episode)

    def abandon_before(self, number: int) -> int:
        """Closes the open episodes numbered below `number`, and says how many there were.

        Any outcomes that they hold are lost: those reach the learner only through `finish`.
        """
        return self._native.abandon_before(whole("number", number))

    def save(self, path: Location, episodes: Iterable[Episode] = ()) -> None:
        """Writes a checkpoint, with any open `episodes` that should be kept in it.

        Whatever happens, the file is wholly old or wholly new.
        """
        self._native.save(path, list(episodes))


class Live(_Driven):
    """A learner from duels: `begin` an episode, `ask` in each state, `report` votes, `finish`.

    A call that breaks this order is a `ValueError` that changes nothing.
    """

    _duels = True

    def ask(self, episode: Episode, state: Name = "start") -> Duel:
        """The pair to show next in `episode`, which is now in `state`."""
        return Duel(*self._native.ask(episode, str(state)))

    def report(
        self, episode: Episode, step: int, winner: Name | None = None, *, tie: bool = False
    ) -> None:
        """Records the vote for one step. Votes may come in any order, once each.

        With neither a `winner` nor a `tie`, nobody answered. That never helps an arm.
        """
        if tie and winner is not None:
            raise ValueError(f"a tie has no winner, but `{winner}` was given")
        self._native.report(
            episode, whole("step", step), None if winner is None else str(winner), tie
        )

    def best_pair(self, step: int = 0, state: Name = "start") -> tuple[str, str] | None:
        """The pair that it now holds best there, if it holds one."""
        return self._native.best_pair(whole("step", step), str(state))

    def borda_scores(self, step: int = 0, state: Name = "start") -> dict[str, float] | None:
        """Each arm's estimated Borda score there, once there has been a duel to learn from."""
        scores = self._native.borda_scores(whole("step", step), str(state))
        return None if scores is None else dict(scores)


class Agent(_Driven):
    """A learner from numbers: `begin` an episode, `act` in each state, `record` outcomes, `finish`.

    A call that breaks this order is a `ValueError` that changes nothing.
    """

    _duels = False

    def act(self, episode: Episode, state: Name = "start") -> str:
        """The name of the action to play next in `episode`, which is now in `state`."""
        return self._native.act(episode, str(state))

    def record(self, episode: Episode, step: int, outcome: float | None) -> None:
        """Records one step's loss or reward, in the setting's units, or `None` for no answer.

        Outcomes may come in any order, once each.
        """
        self._native.record(episode, whole("step", step), outcome)

    def best_action(self, step: int = 0, state: Name = "start") -> str | None:
        """The action that it now holds best there, if it holds one."""
        return self._native.best_action(whole("step", step), str(state))
