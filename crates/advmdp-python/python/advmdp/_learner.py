"""Kinds of learner: the built-in ones, and those written in Python."""

import operator
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._classes import arguments, flags, keys
from ._fingerprint import fingerprint
from ._setting import Setting
from ._values import Floats, Scalar, whole
from ._world import Episodes


@dataclass(frozen=True)
class LearnerKind:
    """A built-in kind of learner."""

    summary: str
    """What it is, in a sentence."""
    keys: dict[str, str]
    """Each option that it takes, with what that does."""


def learner_kinds() -> dict[str, LearnerKind]:
    """Every built-in kind of learner, by its name."""
    return {
        name: LearnerKind(summary, dict(keys)) for name, summary, keys in _native.learner_kinds()
    }


class Step(NamedTuple):
    """One step of an episode, as a `Learner` sees it."""

    state: int
    action: int
    outcome: float
    """A loss from 0 to 1, or with duels 1 if the left arm won and 0 if the right one did."""


class Learner:
    """The base of a learner that is written in Python. Pass your subclass to `run` in `learners`.

    Define `learn`, and either `policy` or `choose`; or for speed, `policy` and `learn_batch`. Each
    further parameter of your `__init__` is an option that an experiment can set or sweep: text
    or a boolean if its default is, and otherwise a number.
    """

    feedback: ClassVar[Literal["losses", "duels"] | None] = None
    """The feedback that it needs, or `None` for any."""
    needs_transitions: ClassVar[bool] = False
    """Whether `Setting.successors` will answer."""
    version: ClassVar[str | int | None] = None
    """Set it to vouch for your code: a result folder's runs are then reused until it changes.

    Without it, any edit to the class's module, or to your code that it uses, makes the folder refused.
    """
    batch: int = 100
    """With `learn_batch`, for how many episodes a policy holds. It is read after each `policy`."""

    def __init__(self, setting: Setting, random: np.random.Generator) -> None:
        """Starts one run. Draw only from `random`, and a seed always gives the same curve."""
        self.setting, self.random = setting, random

    def policy(self) -> ArrayLike:
        """The next episode's probabilities, in the shape of `Setting.action_mask`.

        The runner draws the actions, and the regret is exact. Ended states' rows are ignored.
        """
        raise NotImplementedError

    def choose(self, state: int) -> int:
        """The action to play in `state`, for a learner with no `policy`. Its regret is sampled."""
        raise NotImplementedError

    def learn(self, steps: list[Step]) -> None:
        """Learns from an episode. It has fewer steps than the horizon if it ended early."""
        raise NotImplementedError

    def learn_batch(self, played: Episodes) -> None:
        """Learns from a `batch` of episodes, in place of `learn`. The last batch may be short.

        Steps after an early end are in the states that `Setting.ended` marks.
        """
        raise NotImplementedError


class Kind:
    """A subclass of `Learner`, as the native half reads it."""

    def __init__(self, name: str, learner: type[Learner]) -> None:
        if not (isinstance(learner, type) and issubclass(learner, Learner)):
            raise ValueError(f"`{name}` is {learner!r}, but must be a subclass of `advmdp.Learner`")
        self.shows_policy = learner.policy is not Learner.policy
        self.is_batched = learner.learn_batch is not Learner.learn_batch
        if self.is_batched and not (self.shows_policy and learner.learn is Learner.learn):
            raise ValueError(
                f"`{name}` has `learn_batch`, so it must define `policy`, and no `learn`"
            )
        learns = self.is_batched or learner.learn is not Learner.learn
        if not learns or self.shows_policy == (learner.choose is not Learner.choose):
            raise ValueError(
                f"`{name}` must define `learn`, and exactly one of `policy` and `choose`"
            )
        if learner.feedback not in (None, "losses", "duels"):
            raise ValueError(f"`{name}.feedback` must be 'losses', 'duels' or None")
        self.name, self.learner, self.needs_transitions = name, learner, learner.needs_transitions
        self.duels = None if learner.feedback is None else learner.feedback == "duels"
        self.keys, self.flags, self.fingerprint = (
            keys(learner),
            flags(learner),
            fingerprint(learner),
        )

    def start(self, setting: _native.Setting, seed: int, options: dict[str, Scalar]) -> "_Running":
        given = arguments(options, self.flags)
        learner = self.learner(Setting(setting), np.random.default_rng(seed), **given)
        return _Running(learner, Setting(setting))


class _Running:
    """One run of a `Learner`, which checks what it returns."""

    def __init__(self, learner: Learner, setting: Setting) -> None:
        self.learner, self.mask = learner, setting.action_mask
        self.policy, self.learn, self.step = learner.policy, learner.learn, Step
        self.learn_batch = learner.learn_batch

    def as_policy(self, given: ArrayLike) -> Floats:
        shown = np.array(given, dtype=np.float64, order="C")
        if shown.shape != self.mask.shape:
            raise ValueError(
                f"`policy` gave the shape {shown.shape}, but must give {self.mask.shape}: "
                "the states of all steps, by the actions"
            )
        return shown

    def choose(self, state: int) -> int:
        action = operator.index(self.learner.choose(state))
        if not (0 <= action < self.mask.shape[1] and self.mask[state, action]):
            actions = self.mask[state].sum()
            raise ValueError(f"`choose` gave action {action}, but state {state} has {actions}")
        return action

    def batch(self) -> int:
        return min(whole("batch", self.learner.batch, 1), 2**62)
