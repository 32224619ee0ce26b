"""Reading a Gymnasium environment's `P` table, and checking that the environment follows it."""

import copy
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import END, Rows, floats
from ._values import Floats

PROBED_STEPS = 5000


def _numbers(table: Any) -> list[int]:
    return sorted(map(int, table)) if isinstance(table, Mapping) else list(range(len(table)))


def read(table: Any) -> tuple[list[int], list[int], Rows]:
    """The states, actions and rows of `P[state][action] = [(probability, next, reward, ended), ...]`."""
    states = _numbers(table)
    actions = sorted({action for state in states for action in _numbers(table[state])})
    state_at, action_at = ({name: at for at, name in enumerate(axis)} for axis in (states, actions))
    indices, numbers = [], []
    for state in states:
        for action in _numbers(table[state]):
            # A pair with no outcomes is refused for its sum.
            for chance, after, reward, terminated in table[state][action] or [(0, 0, 0, True)]:
                if not terminated and after not in state_at:
                    raise ValueError(f"`P[{state}][{action}]` leads to {after!r}, not to a state")
                place = END if terminated else state_at[after]
                indices.append((state_at[state], action_at[action], place))
                numbers.append((chance, reward))
    if not indices:
        raise ValueError("the environment's `P` is empty")
    return states, actions, Rows(*np.array(indices, dtype=np.int64).T, *floats("P", numbers).T)


def time_limit(env: Any) -> int | None:
    """The shortest time limit of `env` and its wrappers."""
    limits = [getattr(getattr(env, "spec", None), "max_episode_steps", None)]
    while env is not None:
        limits.append(getattr(env, "__dict__", {}).get("_max_episode_steps"))
        env = getattr(env, "env", None)
    return min((int(limit) for limit in limits if limit is not None), default=None)


def departure(env: Any, states: list[int], actions: list[int], best: Floats) -> str | None:
    """How a copy of `env` departs from its `P`, when it plays the `best` policy and some other actions."""
    if not hasattr(env, "step") or not hasattr(env, "unwrapped"):
        return None
    try:
        return _play(copy.deepcopy(env), states, actions, best)
    except Exception as cause:  # It is the user's code, and the table is still of use.
        return f"it couldn't be played to check ({cause!r})"


def _play(env: Any, states: list[int], actions: list[int], best: Floats) -> str | None:
    env.unwrapped.render_mode = None
    table, random = env.unwrapped.P, np.random.default_rng(0)
    state_at = {name: at for at, name in enumerate(states)}
    (state, _), step, surprise, variance = env.reset(seed=0), 0, 0.0, 0.0
    for _ in range(PROBED_STEPS):
        if np.ndim(state) or state not in state_at:
            return f"it shows {state!r}, which is not a state of `P`"
        own, chosen = _numbers(table[state]), actions[best[step, state_at[state]].argmax()]
        action = (
            chosen if chosen in own and random.random() < 0.7 else own[random.integers(len(own))]
        )
        after, reward, ended, is_cut, _ = env.step(action)
        chances: dict[tuple[Any, float, bool], float] = {}
        for chance, following, payoff, ends in table[state][action]:
            key = (following, float(payoff), bool(ends))
            chances[key] = chances.get(key, 0.0) + chance
        seen = sum(
            chance
            for (following, payoff, ends), chance in chances.items()
            if np.array_equal(following, after)
            and ends == ended
            and math.isclose(payoff, reward, rel_tol=1e-6)
        )
        if not seen:
            return (
                f"action {action} in state {state} led to {after} with the reward {reward}"
                f"{' and the end' if ended else ''}, which `P` rules out"
            )
        # An outcome's own chance has a known mean and variance, if `P` is right.
        mean = sum(chance**2 for chance in chances.values())
        surprise += seen - mean
        variance += sum(chance**3 for chance in chances.values()) - mean**2
        state, step = after, step + 1
        if ended or is_cut or step == len(best):
            (state, _), step = env.reset(), 0
    is_off = abs(surprise) > 6 * math.sqrt(max(variance, 0.0)) + 1
    return "its outcomes don't come as often as `P` says" if is_off else None
