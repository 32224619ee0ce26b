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


def condorcet(task: tuple[str, list[list[float]], int]) -> dict[str, Any]:
    """The seconds that a duel takes in duelpy, and its regrets as it is and as its papers say.

    Its double Thompson sampling takes the challenger that does worst against the first arm, not
    best. Its RUCB credits every duel to the first arm, and never lets an arm meet itself.
    """
    from duelpy.algorithms import DoubleThompsonSampling, RelativeUCB
    from duelpy.feedback import MatrixFeedback

    name, matrix, count = task[0], np.array(task[1]), task[2]

    def challenger(learner: Any, first: int) -> int:
        estimate = learner.preference_estimate
        draws = estimate.sample_preference_matrix(learner.random_state).preferences[:, first]
        doubtful = estimate.get_lower_estimate_matrix().preferences[:, first] <= 0.5
        return int(np.argmax(np.where(doubtful, draws, -1.0)))

    def step(learner: Any) -> None:
        learner.time_step += 1
        learner._update_confidence_radius()
        upper = learner.preference_estimate.get_upper_estimate_matrix().preferences
        hopeful = set(np.flatnonzero((upper >= 0.5).all(axis=1)).tolist())
        hopeful = hopeful or {learner.random_state.randint(len(upper))}
        if learner.hypothesized_arm not in hopeful:
            learner.hypothesized_arm = None
        first = learner._select_potential_winner(hopeful)
        strongest = np.flatnonzero(upper[:, first] == upper[:, first].max())
        second = learner.random_state.choice(strongest)
        won = learner.wrapped_feedback.duel(first, second)
        learner.preference_estimate.enter_sample(first, second, won)

    def run(kind: Any, seed: int) -> tuple[float, float]:
        random, shown = np.random.RandomState(seed), []
        feedback = MatrixFeedback(matrix, random_state=random)
        duel = feedback.duel

        def noted(left: int, right: int) -> Any:
            shown.append((left, right))
            return duel(left, right)

        feedback.duel = noted
        learner = kind(feedback, time_horizon=count, random_state=random)
        began = time.perf_counter()
        learner.run()
        seconds = (time.perf_counter() - began) / count
        return float((matrix[0][np.array(shown)].mean(axis=1) - 0.5).sum()), seconds

    shipped, changes = {
        "double-thompson": (DoubleThompsonSampling, {"_choose_second_candidate": challenger}),
        "rucb": (RelativeUCB, {"step": step}),
    }[name]
    regrets, seconds = zip(*(run(shipped, seed) for seed in range(4)), strict=True)
    mended = [run(type("Mended", (shipped,), changes), seed)[0] for seed in range(16)]
    return {"seconds": min(seconds), "shipped": regrets, "mended": mended}


def poker(iterations: int) -> float:
    """The seconds of an episode in OpenSpiel. An iteration plays one for each of the two players."""
    import pyspiel

    solver = pyspiel.OutcomeSamplingMCCFRSolver(pyspiel.load_game("kuhn_poker"))
    seconds = float("inf")
    for _ in range(5):
        began = time.perf_counter()
        for _ in range(iterations):
            solver.run_iteration()
        seconds = min(seconds, time.perf_counter() - began)
    return seconds / (2 * iterations)


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](json.loads(sys.argv[2]))))
