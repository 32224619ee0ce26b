import json
import pickle
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
import scipy.optimize
import scipy.sparse

from advmdp import Mdp

RANDOM = np.random.default_rng(0)
# More than 10 states, so that sorting their names as text would show.
P = RANDOM.dirichlet(np.full(12, 0.3), size=(12, 3))
LOSS = RANDOM.normal(size=(12, 3))
START = RANDOM.dirichlet(np.ones(12))


def backward(transitions, losses):
    """The optimal values of the first step, and every step's best actions."""
    values, actions = None, []
    for step in reversed(range(len(losses))):
        q = losses[step] + (0 if values is None else transitions[step] @ values)
        values, actions = q.min(axis=1), [q.argmin(axis=1), *actions]
    return values, actions


def sparse(transitions, form=scipy.sparse.csr_array):
    return form(transitions.reshape(-1, transitions.shape[-1]))


@pytest.mark.parametrize(
    "transitions",
    [
        P,
        np.asfortranarray(P),
        P[::-1].copy()[::-1],
        P.astype(">f8"),
        P.tolist(),
        sparse(P),
        sparse(P, scipy.sparse.csc_matrix),
        np.stack([P] * 4),
        [sparse(P)] * 3,
    ],
)
def test_every_form_of_array_gives_the_optimum(transitions):
    values, actions = backward([P] * 4, [LOSS] * 4)
    solution = Mdp(transitions, loss=np.asfortranarray(LOSS), horizon=4, start=START).solve()
    assert solution.value == pytest.approx(START @ values, abs=1e-12)
    assert np.array_equal(solution.policy, np.eye(3)[actions])
    assert np.allclose(solution.occupancy[0].sum(axis=1), START)
    assert (solution.occupancy * LOSS).sum() == pytest.approx(solution.value)


def test_steps_may_differ_in_everything():
    shapes = [(2, 3), (11, 2), (4, 4)]
    rewards = [RANDOM.random(shape) for shape in shapes]
    moves = [RANDOM.dirichlet(np.ones(11), (2, 3)), RANDOM.dirichlet(np.ones(4), (11, 2))]
    values, actions = backward(moves, [-reward for reward in rewards])
    mdp = pickle.loads(pickle.dumps(Mdp(moves, reward=rewards, horizon=3, start=1)))
    solution = mdp.solve()
    assert solution.value == pytest.approx(-values[1])
    assert np.array_equal(solution.policy[1], np.eye(4)[actions[1]])
    assert not solution.policy[0, 0].any()


def test_the_entropy_solution_is_the_minimum_that_scipy_finds():
    moves, loss = RANDOM.dirichlet(np.ones(2), (2, 2)), RANDOM.random((2, 2))

    def occupancy(logits):
        chance = 1 / (1 + np.exp(-logits.reshape(3, 2, 1)))
        visits, layers = np.array([0.3, 0.7]), []
        for policy in np.concatenate([chance, 1 - chance], axis=2):
            layers.append(visits[:, None] * policy)
            visits = np.einsum("sa,sat->t", layers[-1], moves)
        return np.array(layers)

    def objective(logits):
        q = occupancy(logits)
        return (q * (2 * loss + np.log(q))).sum()

    expected = occupancy(scipy.optimize.minimize(objective, np.zeros(6), tol=1e-10).x)
    solution = Mdp(moves, loss=loss, horizon=3, start={0: 0.3, 1: 0.7}).solve(eta=2)
    assert np.allclose(solution.occupancy, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "horizon", "start", "value"),
    [
        ("FrozenLake-v1", 100, 0, 0.7441902878292689),
        ("FrozenLake8x8-v1", 200, 0, 0.9132201502016288),
        ("CliffWalking-v1", 30, 36, -13.0),
        ("Taxi-v4", 40, 1, 11.0),
        ("Taxi-v4", None, None, 7.93),
    ],
)
def test_gymnasium_values(name, horizon, start, value):
    mdp = Mdp.from_gymnasium(gymnasium.make(name), horizon=horizon, start=start)
    assert mdp.solve().value == pytest.approx(value, abs=1e-9)


def test_a_file_is_solved_as_the_command_line_solves_it(rust):
    Path("m.csv").write_text(
        "state,action,next_state,probability,reward,idoutcome\n"
        "b,go,a,0.5,1,x\nb,go,out,0.5,4,x\nb,stay,b,1,2,x\na,rest,b,1,3,x\nb,go,b,1,0,y\n"
    )
    with pytest.warns(UserWarning, match="states with no rows"):
        mdp = Mdp.from_file("m.csv", horizon=3, world="x")
    solution = pickle.loads(pickle.dumps(mdp)).solve(eta=0.5)
    arguments = "solve m.csv --horizon 3 --world x --eta 0.5 --json"
    expected = json.loads(rust("advmdp", *arguments.split()))
    assert solution.value == expected["value"]
    assert np.count_nonzero(solution.occupancy) == len(expected["occupancy"])
    for row in expected["occupancy"]:
        place = row["step"], mdp.states.index(row["state"]), mdp.actions.index(row["action"])
        assert solution.occupancy[place] == row["mass"]
    with pytest.raises(ValueError, match="stacks 2 models"):
        Mdp.from_file("m.csv", horizon=3)
    with pytest.raises(KeyError, match="unknown world `z`"):
        Mdp.from_file("m.csv", horizon=3, world="z")


def changed(array, place, value):
    array = array.copy()
    array[place] = value
    return array


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"transitions": P.transpose(1, 0, 2)}, r"shape \(3, 12, 12\), but must be \(12, 3, 12\)"),
        ({"transitions": sparse(P).T}, r"must be \(36, 12\)"),
        ({"transitions": [P, P]}, "has 2 steps"),
        ({"transitions": None}, "array of real numbers"),
        ({"transitions": P + 0j}, "array of real numbers"),
        ({"transitions": changed(P, (5, 1, 0), np.nan)}, "state `5`, action `1`: probability NaN"),
        ({"transitions": changed(P, (5, 1, 0), -0.5)}, "probability -0.5"),
        ({"transitions": changed(P, (5, 2), 0)}, "state `5`, action `2`.*sum to 0"),
        ({"transitions": P * 0.9}, "sum to 0.9"),
        ({"loss": changed(LOSS, (7, 2), np.nan)}, r"`loss\[7, 2\]` is nan"),
        ({"loss": LOSS[0]}, r"shape \(3,\)"),
        ({"loss": [LOSS] * 3}, "has 3 steps"),
        ({"loss": np.zeros((0, 0))}, "shape"),
        ({"reward": LOSS}, "not both"),
        ({"horizon": -1}, "`horizon` is -1"),
        ({"horizon": 2.5}, "`horizon` is 2.5"),
        ({"horizon": 10**9}, "limit"),
        ({"start": START[1:]}, "12 probabilities"),
        ({"start": START * np.nan}, "start distribution"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        Mdp(**{"transitions": P, "loss": LOSS, "horizon": 4, **arguments})


def test_other_refusals():
    with pytest.raises(KeyError, match="unknown start state `12`"):
        Mdp(P, loss=LOSS, horizon=4, start=12)
    with pytest.raises(ValueError, match="`eta` is nan"):
        Mdp(P, loss=LOSS, horizon=4).solve(np.nan)
    with pytest.raises(ValueError, match="no `P` table"):
        Mdp.from_gymnasium(gymnasium.make("CartPole-v1"))
    with pytest.raises(ValueError, match="give a `horizon`"):
        Mdp.from_gymnasium(gymnasium.make("CliffWalking-v1"))
    with pytest.raises(ValueError, match="leads to 3"):
        Mdp.from_gymnasium(SimpleNamespace(P=[[[(1, 3, 0, False)]]]), horizon=2, start=0)
    with pytest.raises(FileNotFoundError):
        Mdp.from_file("absent.csv", horizon=2)
