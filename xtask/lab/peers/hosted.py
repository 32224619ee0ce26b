"""Times learners that are written in Python, each beside its peer, and prints the seconds as JSON."""

import json
import time
from collections.abc import Callable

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


def run(kind: str, episodes: int) -> None:
    experiment = {"episodes": episodes, "seeds": 1, "environment": ENVIRONMENT}
    learners = {"idle": Idle, "batched": Batched}
    advmdp.run({**experiment, "learner": {"kind": kind}}, learners=learners, progress=False)


def bare(episodes: int) -> None:
    """The same two calls an episode, with a new list of four plain tuples."""
    learner = Idle.__new__(Idle)
    for i in range(episodes):
        learner.policy()
        learner.learn([(0, i, 0.0), (1, i, 1.0), (5, i, 0.0), (9, i, 1.0)])


def side_by_side(*works: Callable[[], None]) -> list[float]:
    fastest = [float("inf")] * len(works)
    for _ in range(7):
        for index, work in enumerate(works):
            began = time.perf_counter()
            work()
            fastest[index] = min(fastest[index], time.perf_counter() - began)
    return fastest


if __name__ == "__main__":
    idle = side_by_side(lambda: run("idle", 200_000), lambda: bare(200_000))
    batched = side_by_side(lambda: run("batched", 2_000_000), lambda: run("uniform", 2_000_000))
    print(json.dumps([[each / 200_000 for each in idle], [each / 2_000_000 for each in batched]]))
