import copy
import warnings

import gymnasium
import numpy as np
import pytest

import advmdp
import advmdp.gym

BANDIT = {"kind": "hard-loss", "horizon": 1, "width": 1, "actions": 2}


class FromOne(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2, start=1)
    P = {s: {a: [(1.0, np.int64(a), float(s), False)] for a in (1, 2)} for s in (1, 2)}
    initial_state_distrib = np.array([1.0, 0.0])

    def reset(self, *, seed=None, options=None):
        self.state = 1
        return 1, {}

    def step(self, action):
        reward, self.state = float(self.state), action
        return action, reward, False, False, {}


def test_an_environment_that_departs_from_its_table_brings_a_warning():
    lake = gymnasium.make("FrozenLake-v1")
    for env in (
        gymnasium.wrappers.TransformReward(lake, lambda reward: 10 * reward),
        gymnasium.make("Taxi-v4", fickle_passenger=True),
    ):
        with pytest.warns(UserWarning, match="which `P` rules out"):
            advmdp.Mdp.from_gymnasium(env)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for env in (
            lake,
            gymnasium.make("Taxi-v4"),
            gymnasium.make("CliffWalking-v1", is_slippery=True),
        ):
            advmdp.Mdp.from_gymnasium(env, horizon=50)


@pytest.mark.filterwarnings("error")
def test_spaces_may_count_from_one_under_a_bare_time_limit():
    mdp = advmdp.Mdp.from_gymnasium(gymnasium.wrappers.TimeLimit(FromOne(), 3))
    assert (mdp.horizon, mdp.states, mdp.solve().value) == (3, ["1", "2"], 5)


def rewards(env):
    return [(env.reset(), env.step(0)[1])[1] for _ in range(80)]


def test_unseeded_copies_differ_and_deep_copies_agree():
    gymnasium.register(
        "Bandit-v0", advmdp.gym.Environment, kwargs={"environment": BANDIT, "episodes": 1000}
    )
    one, other = (gymnasium.make("Bandit-v0", render_mode=None) for _ in range(2))
    assert rewards(one) != rewards(other)
    twin = copy.deepcopy(one)
    assert rewards(twin) == rewards(one)
