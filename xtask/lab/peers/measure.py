"""Times one Python peer, and prints the result as JSON for the benchmark to read."""

import json
import sys
import time
from typing import Any

import numpy as np

ROUNDS = 20


def taxi(horizon: int) -> dict[str, Any]:
    """The optimum of Taxi by pymdptoolbox, with the table, so that both solve the same one."""
    import gymnasium
    from mdptoolbox.mdp import FiniteHorizon
    from scipy.sparse import lil_matrix

    environment: Any = gymnasium.make("Taxi-v4").unwrapped
    rows = [
        (state, action, None if ended else int(following), float(chance), float(reward))
        for state, actions in environment.P.items()
        for action, outcomes in actions.items()
        for chance, following, reward, ended in outcomes
    ]
    # The peer has no endings, so one more state absorbs them.
    end, actions = len(environment.P), len(environment.P[0])
    transitions = [lil_matrix((end + 1, end + 1)) for _ in range(actions)]
    rewards = np.zeros((end + 1, actions))
    for matrix in transitions:
        matrix[end, end] = 1.0
    for state, action, following, chance, reward in rows:
        transitions[action][state, end if following is None else following] += chance
        rewards[state, action] += chance * reward
    solver = FiniteHorizon([matrix.tocsr() for matrix in transitions], rewards, 1.0, horizon)
    seconds = float("inf")
    for _ in range(ROUNDS):
        began = time.perf_counter()
        solver.run()
        seconds = min(seconds, time.perf_counter() - began)
    start = environment.initial_state_distrib
    value = float(start @ solver.V[:end, 0])
    return {"seconds": seconds, "value": value, "rows": rows, "start": start.tolist()}


def duels(probabilities: list[list[float]]) -> dict[str, Any]:
    """The seconds that a duel takes in duelpy, while it is still exploring."""
    from duelpy.algorithms import SuccessiveElimination
    from duelpy.feedback import MatrixFeedback

    seconds = float("inf")
    for seed in range(3):
        random = np.random.RandomState(seed)
        feedback = MatrixFeedback(np.array(probabilities), random_state=random)
        learner = SuccessiveElimination(feedback, time_horizon=20_000, random_state=random)
        began = time.perf_counter()
        learner.run()
        elapsed = time.perf_counter() - began
        seconds = min(seconds, elapsed / learner.wrapped_feedback.duels_conducted)
    return {"seconds": seconds}


def ratings(path: str) -> dict[str, Any]:
    """The seconds that pandas and evalica take from a log's file to its ratings, and the best."""
    import evalica
    import pandas

    sides = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    seconds = float("inf")
    for _ in range(5):
        began = time.perf_counter()
        log = pandas.read_csv(path)
        result = evalica.bradley_terry(log["left"], log["right"], log["winner"].map(sides))
        seconds = min(seconds, time.perf_counter() - began)
    logs = np.log(result.scores)
    return {"seconds": seconds, "best": float(logs.max() - logs.mean())}


if __name__ == "__main__":
    argument = json.loads(sys.argv[2])
    print(json.dumps({"taxi": taxi, "duels": duels, "ratings": ratings}[sys.argv[1]](argument)))
