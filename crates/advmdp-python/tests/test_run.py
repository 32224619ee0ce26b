import pickle
import signal
import threading
from pathlib import Path
from xml.etree import ElementTree

import gymnasium
import numpy as np
import pandas
import pytest
import tomli_w

import advmdp
from advmdp import Mdp, Results


def curves(folder):
    return Path(folder, "curves.csv").read_bytes()


def test_a_file_and_a_dict_give_the_command_lines_curves(rust, small):
    small["learner"][1] |= {"bonus_scale": [0.5, 1.0], "tuning": ["theory", "practical"]}
    Path("e.toml").write_text(tomli_w.dumps(small))
    rust("advmdp", "run", "e.toml", "--out", "rust")
    advmdp.run(Path("e.toml"), out="file", threads=1)
    small["learner"][1]["bonus_scale"] = np.array([0.5, 1.0])
    results = advmdp.run(small | {"seeds": range(3), "episodes": np.int64(2000)})
    pickle.loads(pickle.dumps(results)).write("dict")
    assert curves("rust") == curves("file") == curves("dict")

    expected = pandas.read_csv("rust/curves.csv", converters={"regret": float})
    frame = pandas.DataFrame(Results.open("rust").curves())
    pandas.testing.assert_frame_equal(frame, expected, check_exact=True)
    final = expected.query("learner == 'uniform' and episode == 2000").regret
    assert results["uniform"].regret.mean == pytest.approx(final.mean())
    assert ElementTree.fromstring(results._repr_svg_()).tag.endswith("svg")
    with pytest.raises(ValueError, match="4 cells"):
        results["ucbvi"]
    with pytest.raises(KeyError, match="expected one of `uniform`, `ucbvi`"):
        results["global"]


def uniform_regret(environment, episodes=10, **arguments):
    experiment = {
        "episodes": episodes,
        "environment": environment,
        "learner": [{"kind": "uniform"}],
    }
    return advmdp.run(experiment, **arguments)["uniform"].regret.mean


@pytest.mark.parametrize("layered", [False, True])
def test_an_mdp_from_arrays_is_an_environment(rust, layered):
    random = np.random.default_rng(1)
    moves, rewards = random.dirichlet(np.ones(4), (4, 3)), 50 * random.normal(size=(3, 4, 3))
    rewards = rewards if layered else rewards[[0, 0, 0]]
    mdp = Mdp(moves, reward=rewards if layered else rewards[0], horizon=3, start=[0, 0.5, 0.5, 0])
    values = np.zeros(4)
    for reward in rewards[::-1]:
        values = (reward + moves @ values).mean(axis=1)
    expected = 10 * (mdp.solve().value - values[1:3].mean())
    assert uniform_regret(mdp, out="python") == pytest.approx(expected)
    rust("advmdp", "run", "python/resolved.toml", "--out", "rust")
    assert curves("rust") == curves("python")
    with pytest.raises(ValueError, match="different experiment"):
        uniform_regret(Mdp(moves, reward=rewards + 1, horizon=3), out="python")


def test_an_mdp_from_gymnasium_ends_its_episodes_in_an_experiment():
    env = gymnasium.make("FrozenLake-v1", desc=["SG"], is_slippery=False)
    # One action of the four reaches the goal, which pays once.
    assert uniform_regret(Mdp.from_gymnasium(env, horizon=3)) == pytest.approx(10 * 0.75**3)


def test_mdps_are_worlds_on_a_schedule():
    def bandit(losses, horizon=1):
        return Mdp(np.ones((1, 2, 1)), loss=[losses], horizon=horizon)

    worlds = [{"mdp": bandit([0, 4]), "weight": 3}, {"mdp": bandit([4, 0]), "weight": 7}]
    assert uniform_regret({"kind": "files", "world": worlds}) == pytest.approx(20 - 12)
    with pytest.raises(ValueError, match="differ in their `horizon`"):
        uniform_regret({"kind": "files", "world": [*worlds, {"mdp": bandit([0, 0], 2)}]})


def test_another_thread_runs_meanwhile_and_its_ctrl_c_saves_and_stops(small):
    under_way = threading.Event()
    shares = []

    def progress(share):
        shares.append(share)
        if share > 0:
            under_way.set()

    def interrupt():
        under_way.wait()
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        advmdp.run(small | {"episodes": 10**13}, out="out", progress=progress)
    assert shares == sorted(shares) and 0 < shares[-1] < 1
    assert list(Path("out/state").glob("*.checkpoint"))


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"episode": 5}, KeyError, "^.unknown key `episode`; did you mean `episodes`"),
        ({"learner": [{"kind": "ucb"}]}, KeyError, "did you mean `ucbvi`"),
        ({"learner": [{"kind": "global"}]}, ValueError, "kinds that fit"),
        (
            {"learner": [{"kind": "ucbvi", "bonus_scale": np.nan}]},
            ValueError,
            "^`bonus_scale` is NaN",
        ),
        ({"episodes": -1}, ValueError, "`episodes` is -1"),
        ({"seeds": None}, ValueError, "`seeds` is None"),
        ({"environment": "lock"}, ValueError, "environment"),
    ],
)
def test_a_bad_experiment_is_refused_with_its_cause(small, change, error, message):
    with pytest.raises(error, match=message):
        advmdp.run(small | change)


def test_an_example_can_be_changed_and_run():
    results = advmdp.run(advmdp.example() | {"episodes": 20_000, "seeds": 2})
    assert results["soft-backup"].regret.mean < results["uniform"].regret.mean


def test_an_mdp_keeps_the_identity_that_stored_folders_know_it_by():
    transitions = [
        [[0.1, 0.2, 0.7], [1 / 3, 1 / 3, 1 / 3]],
        [[0.3, 0.3, 0.4], [0, 0, 1]],
        [[0.7, 0.1, 0.2], [0.6, 0.4, 0]],
    ]
    mdp = advmdp.Mdp(transitions, reward=[[0.1, 0.7], [1 / 3, -2.3], [0.9, 1e-7]], horizon=4)
    experiment = {"episodes": 2000, "seeds": 1, "environment": mdp, "learner": {"kind": "o-reps"}}
    regret = advmdp.run(experiment, out="mdp")["o-reps"].regret.mean
    digest = "67e4677c3c27c249bf3aaa58ff7b8e5163f97f67522b460127da5470caba7514"
    assert digest in Path("mdp/state/manifest.json").read_text()
    assert advmdp.run("mdp/resolved.toml")["o-reps"].regret.mean == regret


def test_the_released_names_are_all_there():
    released = "Adversary Agent AlreadyVoted Arena Ask Board Change Duel Episode Episodes Estimate ExpiredTicket Instance Learner LearnerKind Live Mdp Ranked Ranking Results Setting Solution Standing Step Summary TicketError Tuned UnknownTicket World example learner_kinds rank run tune"
    assert set(released.split()) <= set(advmdp.__all__)


def test_fast_forward_restarts_and_warnings_that_come_late():
    experiment = {
        "episodes": 5000,
        "seeds": 2,
        "environment": {"kind": "signposts", "forks": 3},
        "learner": [
            {"kind": "uniform"},
            {"kind": "context-tracker", "max_cells": 50, "restart": 4000},
        ],
    }
    with pytest.warns(UserWarning, match="stopped growing"):
        results = advmdp.run(experiment)
    assert [summary.fast_forward for summary in results.summaries] == [True, False]
    assert "stopped growing" in results["context-tracker"].warnings[0]
