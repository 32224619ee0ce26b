import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import advmdp
from advmdp.gym import Environment

LOSSES = {"horizon": 3, "width": 4, "actions": 2}
DUELS = {"horizon": 3, "width": 4, "arms": 4}
ENDING = advmdp.Mdp.from_gymnasium(
    gymnasium.make("FrozenLake-v1", desc=["SG"], is_slippery=False), horizon=3
)
UNEVEN = advmdp.Mdp([np.ones((1, 1, 1))], loss=[[[0.5]], [[0, 1, 0]]], horizon=2)


@pytest.mark.filterwarnings("error:::gymnasium")
@pytest.mark.parametrize(
    "environment",
    [
        *({"kind": kind, **LOSSES} for kind in ["hard-loss", "hard-dynamics", "random-loss"]),
        *({"kind": kind, **DUELS} for kind in ["hard-preference", "random-preference"]),
        {"kind": "adaptive-preference", "period": 2, **DUELS},
        {"kind": "lock", "horizon": 3, "arms": 2},
        {"kind": "history-example"},
        advmdp.example()["environment"],
        ENDING,
        UNEVEN,
    ],
)
def test_check_env(environment):
    check_env(Environment(environment, episodes=1000), skip_render_check=True)


def play(env, actions):
    env.reset()
    return [env.step(action)[1:3] for action in actions]


def test_it_makes_the_draws_that_an_experiment_does():
    environment, seen = {"kind": "random-loss", "phases": 2, **LOSSES}, []

    class Ones(advmdp.Learner):
        def choose(self, state):
            return 1

        def learn(self, steps):
            seen.extend((step.state, -step.outcome) for step in steps)

    experiment = {"episodes": 40, "seeds": [5], "environment": environment}
    advmdp.run(experiment | {"learner": [{"kind": "ones"}]}, learners={"ones": Ones})
    env, stepped = Environment(environment, episodes=40, seed=5), []
    for episode in range(40):
        (state, _), over = env.reset(seed=None if episode else 5), False
        while not over:
            after, reward, over, _, _ = env.step(1)
            stepped.append((state, reward))
            state = after
    assert stepped == seen


def test_an_early_end_brings_the_remaining_steps_at_once():
    env = Environment(ENDING, episodes=10)
    # On the scale from 0 to 1, the goal's reward is a loss of 0, and no reward is a loss of 1.
    assert play(env, [0, 0, 0]) == [(-1, False), (-1, False), (-1, True)]
    assert play(env, [2]) == [(-2, True)]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    with pytest.raises(ValueError, match="not in Discrete"):
        play(env, [4])


@pytest.mark.parametrize("count", [3, 20])
def test_random_worlds_are_drawn_as_an_experiment_draws_them(count):
    bandits = [advmdp.Mdp([], loss=[[[n / (count - 1)] * 2]], horizon=1) for n in range(count)]
    worlds = [{"mdp": bandit} for bandit in bandits]
    environment = {"kind": "files", "schedule": "random", "world": worlds}
    seen = []

    class Zeros(advmdp.Learner):
        def choose(self, state):
            return 0

        def learn(self, steps):
            seen.append(-steps[0].outcome)

    experiment = {"episodes": 3000, "seeds": [5], "environment": environment}
    advmdp.run(experiment | {"learner": [{"kind": "zeros"}]}, learners={"zeros": Zeros})
    env, rewards = Environment(environment, episodes=3000, seed=5), []
    for episode in range(3000):
        env.reset(seed=None if episode else 5)
        rewards.append(env.step(0)[1])
    assert rewards == seen
    draws = np.unique(rewards, return_counts=True)[1]
    assert len(draws) == count and np.abs(draws - 3000 / count).max() < 4 * np.sqrt(3000 / count)


@pytest.mark.parametrize(
    ("kind", "choices", "states"),
    [(f"{it}-preference", "arms", 9) for it in ("random", "drifting", "adaptive", "hard")]
    + [
        ("random-loss", "actions", 9),
        ("hard-loss", "actions", 9),
        ("hard-dynamics", "actions", 12),
    ],
)
def test_width_counts_the_states_as_the_reference_says(kind, choices, states):
    keys = {"kind": kind, "horizon": 3, "width": 4, choices: 4}
    keys |= {"period": 100} if kind == "adaptive-preference" else {}
    assert len(Environment(keys, episodes=10_000).setting.steps) == states
