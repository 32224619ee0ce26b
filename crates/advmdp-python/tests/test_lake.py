import gymnasium
import numpy as np

import advmdp

HORIZON = 30
# The holes move, and the old way to the goal now leads into one.
MAPS = [["SFFF", "FHFH", "FFFH", "HFFG"], ["SFFF", "FFFF", "HHFF", "HHFG"]]


def play(agent, env, episodes):
    """Whether each episode reached the goal."""
    wins = []
    env.reset(seed=0)
    for _ in range(episodes):
        episode, (state, _) = agent.begin(), env.reset()
        for step in range(HORIZON):
            state, reward, terminated, _, _ = env.step(int(agent.act(episode, state)))
            agent.record(episode, step, reward)
            if terminated:
                agent.end(episode)
                break
        agent.finish(episode)
        wins.append(reward)
    return wins


def shares(kind, episodes, is_slippery=False):
    """On each map in turn, the last quarter's wins as a share of the best policy's."""
    later = [range(16)] * (HORIZON - 1)
    setting = advmdp.Setting.numeric(range(4), reward=(0, 1), start=0, later=later, can_end=True)
    agent = advmdp.Agent(kind, setting, seed=0)
    for lake in MAPS:
        env = gymnasium.make("FrozenLake-v1", desc=lake, is_slippery=is_slippery)
        best = advmdp.Mdp.from_gymnasium(env, horizon=HORIZON).solve().value
        yield np.mean(play(agent, env, episodes)[-episodes // 4 :]) / best


def test_context_tracker_learns_a_lake_live_and_again_when_its_map_changes():
    assert min(shares("context-tracker", 12_000)) > 0.9
