"""Environments that are written in Python."""

import dataclasses
import hashlib
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import floats
from ._classes import arguments, flags, keys
from ._fingerprint import fingerprint
from ._values import Floats, Scalar, whole
from ._world import Episodes, Flat, World, flatten


class Adversary:
    """The base of an environment that is written in Python. Pass your subclass to `run` in `environments`.

    Define `next_world`, and `observe` or `observe_policy` if it reacts to the learner. Each further
    parameter of your `__init__` is an option that an experiment can set or sweep: text or a boolean if
    its default is, and otherwise a number.
    """

    changes_transitions: ClassVar[bool] = False
    """Whether its worlds may differ in their transitions.

    Regret is then against the best history-dependent policy, if that is small enough to find, and
    learners are told no transitions but the `told_transitions`.
    """
    told_transitions: ArrayLike | None = None
    """With `changes_transitions`, what a learner that needs transitions is told, such as their mean.

    It has the shape of a `World`'s, and can be set in `__init__`. Without it, such a learner is refused.
    """
    version: ClassVar[str | int | None] = None
    """Set it to vouch for your code: a result folder's runs are then reused until it changes.

    Without it, any edit to the class's module, or to your code that it uses, makes the folder refused.
    """

    def __init__(self, episodes: int, random: np.random.Generator) -> None:
        """Starts one run. Draw only from `random`, which is the same for every learner of a seed."""
        self.episodes, self.random = episodes, random

    def next_world(self, episode: int) -> tuple[World, int]:
        """The world from `episode` (counted from 0) on, and for how many episodes it holds."""
        raise NotImplementedError

    def observe(self, played: Episodes) -> None:
        """Sees the episodes since its last call, before the next world is asked for.

        States count from 0 in each step, as in a `World`. A long stretch comes in several calls.
        """

    def observe_policy(self, policy: Floats | None) -> None:
        """Sees the learner's probabilities for the coming episode, as (H, S, A), but none of its draws.

        It is called after `observe`, before each world but the first. `policy` is `None` for a learner
        that remembers its episode, or that has only `choose`. If a built-in learner draws anything as
        an episode begins, this is the policy that it had just before.
        """


class _Running:
    """One run of an `Adversary`, which checks what it returns."""

    def __init__(self, adversary: Adversary) -> None:
        self.adversary = adversary
        self.last: Flat | None = None
        self.told: Flat | None = None
        """The first world, with the transitions that learners are told in place of its own."""

    def checked(self, episode: int, answer: object) -> tuple[Flat, int]:
        """What `next_world` returned. It isn't asked about a world whose values alone are new."""
        try:
            if not (
                isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[0], World)
            ):
                raise ValueError("`next_world` must return a `World` and a number of episodes")
            flat = flatten(answer[0])
            if self.last is None:
                self._tell(answer[0], flat)
            flat = self._after_last(flat)
            self._check_told(flat)
            return flat, min(whole("episodes", answer[1], 1), 2**62)
        except ValueError as cause:
            name = "World" if isinstance(self.adversary, Arrays) else type(self.adversary).__name__
            raise ValueError(f"`{name}`, episode {episode}: {cause}") from None

    def _tell(self, first: World, flat: Flat) -> None:
        told = self.adversary.told_transitions
        if told is None:
            return
        if not self.adversary.changes_transitions:
            raise ValueError("`told_transitions` is for a class with `changes_transitions = True`")
        try:
            self.told = flatten(dataclasses.replace(first, transitions=told, horizon=flat.shape[0]))
        except ValueError as cause:
            raise ValueError(f"in `told_transitions`, {cause}") from None
        if self.told.shape != flat.shape:
            raise ValueError(
                f"`told_transitions` is for (H, S, A) = {self.told.shape}, not {flat.shape}"
            )

    def _check_told(self, flat: Flat) -> None:
        """A learner can't weigh a step that it was told is impossible."""
        if self.told is None or flat.transitions is None:
            return
        ruled_out = (flat.transitions > 0) & (self.told.transitions == 0)
        if ruled_out.any():
            place = np.unravel_index(ruled_out.argmax(), (*flat.shape, flat.shape[1]))
            index = ", ".join(map(str, place))
            raise ValueError(f"`transitions[{index}]` is above 0, but 0 in `told_transitions`")

    def _after_last(self, flat: Flat) -> Flat:
        last, self.last = self.last, flat
        if last is None:
            return flat
        for what, now, before in [
            ("(H, S, A)", flat.shape, last.shape),
            ("`start`", flat.start, last.start),
            ("having preferences", flat.duels, last.duels),
            ("`objective`", flat.objective, last.objective),
        ]:
            if now != before:
                raise ValueError(f"{what} can't change, but was {before} and is now {now}")
        if np.array_equal(np.asarray(flat.transitions), np.asarray(last.transitions)):
            return dataclasses.replace(flat, transitions=None)
        if not self.adversary.changes_transitions:
            raise ValueError(
                "the transitions changed; set `changes_transitions = True` in the class"
            )
        return flat

    def observe_policy(self, policy: Floats | None) -> None:
        shape = self.last.shape if self.last else (1, 1, -1)
        self.adversary.observe_policy(None if policy is None else policy.reshape(shape))


class Kind:
    """A kind of environment, as the native half reads it."""

    def __init__(self, name: str, make: Callable[..., Adversary], mark: str) -> None:
        self.name, self.make, self.fingerprint = name, make, mark
        self.keys: list[tuple[str, bool]] = []
        self.flags: list[str] = []
        self.observes = self.observes_policy = self.changes_transitions = False

    @classmethod
    def of(cls, name: str, adversary: type[Adversary]) -> "Kind":
        if not (isinstance(adversary, type) and issubclass(adversary, Adversary)):
            raise ValueError(
                f"`{name}` is {adversary!r}, but must be a subclass of `advmdp.Adversary`"
            )
        if adversary.next_world is Adversary.next_world:
            raise ValueError(f"`{name}` must define `next_world`")
        kind = cls(name, adversary, fingerprint(adversary))
        kind.keys, kind.observes = keys(adversary), adversary.observe is not Adversary.observe
        kind.flags, kind.changes_transitions = flags(adversary), adversary.changes_transitions
        kind.observes_policy = adversary.observe_policy is not Adversary.observe_policy
        return kind

    def start(self, episodes: int, seed: int, options: dict[str, Scalar]) -> _Running:
        given = arguments(options, self.flags)
        return _Running(self.make(episodes, np.random.default_rng(seed), **given))


class Arrays(Adversary):
    """One `World` for good, or one with a loss for each episode."""

    def __init__(self, world: World) -> None:
        loss = None if world.loss is None else floats("loss", world.loss)
        self.world, self.losses = world, loss if loss is not None and loss.ndim == 4 else None

    def __call__(self, episodes: int, random: np.random.Generator, noise: str = "") -> "Arrays":
        """`noise` repeats the world's, so that the results record it."""
        if self.losses is not None and len(self.losses) < episodes:
            raise ValueError(f"there are losses for {len(self.losses)} of the {episodes} episodes")
        return self

    def next_world(self, episode: int) -> tuple[World, int]:
        if self.losses is None:
            return self.world, 2**62
        return dataclasses.replace(self.world, loss=self.losses[episode]), 1

    def kind(self) -> Kind:
        mark = hashlib.sha256()
        for field in dataclasses.fields(self.world):
            value: Any = getattr(self.world, field.name)
            if field.name == "objective" and value == "borda":
                continue  # Stored result folders have the hash without it.
            if np.ndim(value):
                array = np.ascontiguousarray(floats(field.name, value))
                mark.update(array.data)
                value = array.shape
            mark.update(f"{field.name}={value};".encode())
        kind = Kind("arrays", self, mark.hexdigest())
        kind.keys = [("noise", True)]
        return kind
