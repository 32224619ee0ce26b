import re

import numpy as np
import pytest
from conftest import ROOT

import advmdp


class Tilted(advmdp.Learner):
    feedback = "losses"

    def __init__(self, setting, random, first=0.5):
        self.shown = np.tile([first, 1 - first], (len(setting.steps), 1))

    def policy(self):
        return np.asfortranarray(self.shown)

    def learn(self, steps):
        pass


class Coin(advmdp.Learner):
    def choose(self, state):
        return self.random.integers(2)

    def learn(self, steps):
        pass


def run(experiment, learner, **options):
    experiment = experiment | {"learner": [{"kind": "uniform"}, {"kind": "mine", **options}]}
    # Skipping would round `uniform`'s sums differently.
    return advmdp.run(experiment | {"fast_forward": False}, learners={"mine": learner})


def test_a_shown_policy_is_scored_exactly(small):
    uniform, half, tilted = run(small, Tilted, first=[0.5, 0.9]).summaries
    assert half.exact and np.array_equal(half.curves, uniform.curves)
    assert tilted.swept == {"first": 0.9} and not np.allclose(tilted.curves, uniform.curves)


def test_a_hidden_policy_is_sampled_from_the_seed(small):
    uniform, coin = run(small, Coin).summaries
    assert not coin.exact and not np.array_equal(coin.curves, uniform.curves)
    # An episode's loss is within 3, so 2,000 of them stray by less than 3 standard deviations.
    assert np.abs(coin.curves - uniform.curves).max() < 3 * 1.5 * np.sqrt(2000)
    assert np.array_equal(coin.curves, run(small, Coin)["mine"].curves)


def test_a_learner_sees_its_setting_and_steps_and_its_new_policies_count():
    table = "state,action,next_state,probability,loss,terminated\n"
    table += "a,quit,a,1,2,1\na,walk,b,1,0,0\nb,rest,b,1,1,0\n"
    seen = []

    class Switch(advmdp.Learner):
        needs_transitions = True

        def policy(self):
            return [[0, 1] if seen else [1, 0], [1, 0], [0, 0]]

        def learn(self, steps):
            setting = self.setting
            assert setting.state_names == ["a", "b", "(ended)"] and setting.episodes == 3
            assert setting.action_names(0) == ["quit", "walk"]
            assert setting.successors(0, 1) == {1: 1.0}
            seen.append(steps)

    environment = {"kind": "files", "horizon": 2, "world": [{"mdp": {"text": table}}]}
    results = run({"episodes": 3, "seeds": 1, "environment": environment}, Switch)
    assert seen == [[(0, 0, 1.0)], *[[(0, 1, 0.0), (1, 0, 0.5)]] * 2]
    assert results["mine"].curves.tolist() == [[1, 1, 1]]


@pytest.mark.parametrize("method", ["__init__", "choose", "learn"])
def test_its_exception_comes_back_as_itself(small, method):
    fault = ZeroDivisionError("mine")

    def fail(*arguments):
        raise fault

    with pytest.raises(ZeroDivisionError) as caught:
        run(small, type("Failing", (Coin,), {method: fail}))
    assert caught.value is fault and caught.traceback[-1].name == "fail"


@pytest.mark.parametrize(
    ("base", "members", "message"),
    [
        (Tilted, {"policy": lambda self: self.shown.T}, r"shape \(2, 7\), but must give \(7, 2\)"),
        (Tilted, {"policy": lambda self: self.shown * np.nan}, "NaN"),
        (Tilted, {"policy": lambda self: self.shown * 2}, "its policy: step 0.*sum to 2"),
        (Tilted, {"feedback": "duels"}, "it learns from duels"),
        (Tilted, {"choose": Coin.choose}, "exactly one"),
        (Coin, {"choose": lambda self, state: -1}, "action -1"),
        (Coin, {"choose": lambda self, state: self.setting.successors(0, 0)}, "known transitions"),
        (object, {}, "subclass"),
    ],
)
def test_a_faulty_learner_is_refused_with_the_cause(small, base, members, message):
    with pytest.raises(ValueError, match=message):
        run(small, type("Faulty", (base,), members))


def test_an_unknown_option_is_a_key_error(small):
    with pytest.raises(KeyError, match="did you mean `first`"):
        run(small, Tilted, frist=0.1)


def tilted_by(constant, enclosed):
    class Mine(Tilted):
        first, tally = constant, []

        def __init__(self, setting, random):
            super().__init__(setting, random, np.ravel(self.first)[0] * enclosed)
            self.tally.append(1)

    return Mine


@pytest.mark.parametrize("wrap", [float, np.float32, lambda it: [it], lambda it: np.array([it])])
def test_a_changed_constant_is_noticed_and_a_tally_is_not(small, tmp_path, wrap):
    def again(learner):
        experiment = small | {"learner": [{"kind": "mine"}]}
        return advmdp.run(experiment, learners={"mine": learner}, out=tmp_path).reused

    same = tilted_by(wrap(0.1), 1.0)
    assert again(same) == 0 and same.tally
    assert again(same) == again(tilted_by(wrap(0.1), 1.0)) > 0
    for changed in tilted_by(wrap(0.9), 1.0), tilted_by(wrap(0.1), 0.5):
        with pytest.raises(ValueError, match="`mine` has changed"):
            again(changed)


def test_an_option_can_be_true_or_false(small):
    class Ablated(Tilted):
        def __init__(self, setting, random, tilts=False):
            super().__init__(setting, random, 0.9 if tilts is True else 0.5)

    uniform, off, on = run(small, Ablated, tilts=[False, True]).summaries
    assert np.array_equal(off.curves, uniform.curves) and not np.allclose(on.curves, off.curves)
    assert np.array_equal(run(small, Ablated, tilts=True)["mine"].curves, on.curves)


def test_tables_say_which_regret_is_sampled(small):
    results = run(small, Coin)
    assert [row["exact"] for row in results.table()] == [True, False]
    assert results.to_latex().count("(sampled)") == 1


def test_a_class_under_a_built_in_name_never_passes_for_the_built_in(small):
    advmdp.run(small, out="built-in")
    with pytest.raises(ValueError, match="its `ucbvi` is the built-in one, not your own"):
        advmdp.run(small, learners={"ucbvi": Tilted}, out="built-in")
    with pytest.warns(UserWarning, match="ucbvi is your own code"):
        advmdp.run(small, learners={"ucbvi": Tilted}, out="own")
    with pytest.warns(UserWarning, match="ucbvi is your own code"):
        assert "ucbvi (your own)" in repr(advmdp.Results.open("own"))
    with pytest.raises(ValueError, match="its `ucbvi` is your own, not the built-in one"):
        advmdp.run(small, out="own")
    with pytest.raises(ValueError, match="`uniform` is a built-in learner"):
        advmdp.suite("losses", {"uniform": Tilted})

    class Calm(advmdp.Adversary):
        def next_world(self, episode):
            return advmdp.World(loss=[0.2, 0.8]), 2000

    with pytest.warns(UserWarning, match="random-loss is your own code"):
        calm = small | {"environment": {"kind": "random-loss"}}
        advmdp.run(calm, environments={"random-loss": Calm})


@pytest.mark.parametrize(("kind", "error"), [("mine", KeyError), (Tilted, ValueError)])
def test_a_class_that_was_not_passed_gets_a_hint(small, kind, error):
    with pytest.raises(error, match="pass `learners="):
        advmdp.run(small | {"learner": [{"kind": kind}]})


def test_states_may_lack_actions(small, tmp_path):
    path = tmp_path / "m.csv"
    path.write_text("state,action,next_state,probability,loss\na,x,b,1,0\na,y,b,1,1\nb,x,a,1,1\n")
    uneven = small | {"environment": advmdp.Mdp.from_file(path, horizon=2)}
    with pytest.raises(ValueError, match="action 1 in row 1 .the state `b`.*action_mask"):
        run(uneven, Tilted)
    manual = (ROOT / "docs/extending.md").read_text("utf-8")
    names = {"np": np, "advmdp": advmdp, "__name__": __name__}
    exec(re.search(r"class Greedy.*?(?=\ncontest)", manual, re.S)[0], names)
    results = run(uneven, names["Greedy"])
    assert results["mine"].regret.mean < 0.2 * results["uniform"].regret.mean
