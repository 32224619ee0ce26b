"""advmdp's environments as Gymnasium environments. This module needs `gymnasium`."""

import array
import copy
from collections.abc import Mapping
from typing import Any, Self

import gymnasium
import numpy as np

from ._experiment import load
from ._mdp import Mdp
from ._setting import Setting
from ._values import warn, whole

__all__ = ["Environment"]


class Environment(gymnasium.Env[np.int64, np.int64]):
    """An experiment's `environment`, in which each `reset` starts the schedule's next episode.

    `episodes` is the length of the schedule, and `seed` draws the instance that an experiment's
    learners meet with that seed. `reset(seed=...)` starts the schedule again, on the same instance.
    Without a seed, each copy draws its own outcomes.

    An observation is a state of `setting`, or one past the last once the episode is over. The reward
    is minus the loss, from 0 to 1. With duels that is the pair's mean loss, which our learners never
    see; they see `info["outcome"]`. Where a state has fewer actions than others, as
    `info["action_mask"]` shows, the higher ones repeat its own in turn.
    """

    def __init__(
        self,
        environment: Mapping[str, Any] | Mdp,
        *,
        episodes: int,
        seed: int = 0,
        render_mode: None = None,
    ) -> None:
        if render_mode is not None:
            raise TypeError(f"`render_mode` is {render_mode!r}, but this environment draws nothing")
        self._experiment = load(
            {"episodes": episodes, "environment": environment, "learner": {"kind": "uniform"}},
            ([], []),
        )
        warn(self._experiment.check())
        self._instance = whole("seed", seed)
        self._simulator = self._experiment.simulator(self._instance, self._instance)
        self._seed: int | None = None
        # A copy repeats these calls, since a simulator can't be copied. -1 is a reset.
        self._calls = array.array("i")
        self.setting = Setting(self._simulator.setting())
        self._duels = bool(self.setting.arms)
        states, actions = self.setting.action_mask.shape
        self._state = self._over = states
        self._masks = np.vstack([self.setting.action_mask, np.zeros(actions)]).astype(np.int8)
        self.observation_space = gymnasium.spaces.Discrete(states + 1)
        self.action_space = gymnasium.spaces.Discrete(actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.int64, dict[str, Any]]:
        """Starts the next episode, or with a `seed` the first."""
        super().reset(seed=seed)
        if seed is not None or self._seed is None:
            self._seed = int(self.np_random.integers(2**63)) if seed is None else seed % 2**64
            self._simulator = self._experiment.simulator(self._instance, self._seed)
            del self._calls[:]
        self._calls.append(-1)
        self._state = self._simulator.reset()
        return np.int64(self._state), {"action_mask": self._masks[self._state].copy()}

    def step(self, action: np.int64) -> tuple[np.int64, float, bool, bool, dict[str, Any]]:
        """Plays `action`. An episode that ends early gets its remaining steps' rewards at once."""
        if self._state == self._over:
            raise gymnasium.error.ResetNeeded("no episode is in play; call `reset` first")
        if not self.action_space.contains(action):
            raise ValueError(f"the action {action!r} is not in {self.action_space}")
        outcome, loss = self._play(int(action) % int(self._masks[self._state].sum()))
        while self._state != self._over and self.setting.ended[self._state]:
            loss += self._play(0)[1]
        info = {"outcome": outcome, "action_mask": self._masks[self._state].copy()}
        return np.int64(self._state), 0.0 - loss, self._state == self._over, False, info

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = copy.copy(self)
        shared = ("_experiment", "_simulator", "setting")
        own = {key: value for key, value in vars(self).items() if key not in shared}
        vars(twin).update(copy.deepcopy(own, memo))
        twin._simulator = self._experiment.simulator(self._instance, self._seed or 0)
        for action in self._calls:
            if action < 0:
                twin._simulator.reset()
            else:
                twin._simulator.step(action)
        return twin

    def _play(self, action: int) -> tuple[float, float]:
        is_last = self.setting.steps[self._state] == self.setting.horizon - 1
        self._calls.append(action)
        outcome, mean_loss, state = self._simulator.step(action)
        self._state = self._over if is_last else state
        return outcome, mean_loss if self._duels else outcome
