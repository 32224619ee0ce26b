"""Times learners and adversaries written in Python, each beside its peer, and prints JSON seconds."""

import json
import time
from collections.abc import Callable
from functools import partial

import numpy as np

import advmdp

ENVIRONMENT = {"kind": "random-loss", "horizon": 4, "width": 4, "actions": 4}
POLICY = np.full((13, 4), 0.25)


class Idle(advmdp.Learner):
    def policy(self) -> np.ndarray:
        return POLICY

    def learn(self, steps: list[advmdp.Step]) -> None:
        pass


class Batched(advmdp.Learner):
    batch = 1000

    def policy(self) -> np.ndarray:
        return POLICY

    def learn_batch(self, played: advmdp.Episodes) -> None:
        pass


class Drawing(advmdp.Adversary):
    def next_world(self, episode: int) -> tuple[advmdp.World, int]:
        return advmdp.World(loss=self.random.random(5)), 1


class Corrupting(advmdp.Adversary):
    """Turns the preferences round in every other episode, and after the best arm is shown."""

    def __init__(self, episodes: int, random: np.random.Generator) -> None:
        strengths = random.normal(size=5)
        self.honest = 1 / (1 + np.exp(strengths - strengths[:, None]))
        self.best, self.lies = strengths.argmax(), False

    def next_world(self, episode: int) -> tuple[advmdp.World, int]:
        lies = self.lies or episode % 2
        return advmdp.World(preferences=self.honest.T if lies else self.honest), 1

    def observe(self, played: advmdp.Episodes) -> None:
        self.lies = np.mean(played.actions // 5 == self.best) > 0.5


def against(adversary: type[advmdp.Adversary], learner: str, episodes: int) -> None:
    experiment = {"episodes": episodes, "seeds": 1, "environment": {"kind": "own"}}
    advmdp.run(
        {**experiment, "learner": {"kind": learner}},
        environments={"own": adversary},
        progress=False,
    )


def bare_adversary(kind: type[advmdp.Adversary], episodes: int) -> None:
    """The same calls, where `observe` is shown one and the same episode."""
    adversary = kind(episodes, np.random.default_rng(0))
    observes = kind.observe is not advmdp.Adversary.observe
    played = advmdp.Episodes(np.array([[0]]), np.array([[7]]), np.array([[1.0]]))
    for episode in range(episodes):
        adversary.next_world(episode)
        if observes:
            adversary.observe(played)


def run(kind: str, episodes: int) -> None:
    experiment = {"episodes": episodes, "seeds": 1, "environment": ENVIRONMENT}
    experiment["fast_forward"] = False
    learners = {"idle": Idle, "batched": Batched}
    advmdp.run({**experiment, "learner": {"kind": kind}}, learners=learners, progress=False)


def bare(episodes: int) -> None:
    """The same two calls an episode, with a new list of four plain tuples."""
    learner = Idle.__new__(Idle)
    for i in range(episodes):
        learner.policy()
        learner.learn([(0, i, 0.0), (1, i, 1.0), (5, i, 0.0), (9, i, 1.0)])


def side_by_side(episodes: int, *works: Callable[[int], None]) -> list[float]:
    """The least seconds that each of `works` takes for an episode."""
    fastest = [float("inf")] * len(works)
    for _ in range(7):
        for index, work in enumerate(works):
            began = time.perf_counter()
            work(episodes)
            fastest[index] = min(fastest[index], time.perf_counter() - began)
    return [seconds / episodes for seconds in fastest]


if __name__ == "__main__":
    times = [
        side_by_side(200_000, partial(run, "idle"), bare),
        side_by_side(2_000_000, partial(run, "batched"), partial(run, "uniform")),
    ]
    for adversary, learner in (Drawing, "uniform"), (Corrupting, "tracker"):
        ours, peer = partial(against, adversary, learner), partial(bare_adversary, adversary)
        times.append(side_by_side(20_000, ours, peer))
    print(json.dumps(times))
