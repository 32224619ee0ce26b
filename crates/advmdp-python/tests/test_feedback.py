import threading
import warnings

import numpy as np
import pytest

import advmdp


def run(mdp, learner="ucbvi", episodes=200, seeds=1, learners=None, **keys):
    environment = {"kind": "files", "world": [{"mdp": mdp}], **keys}
    experiment = {"episodes": episodes, "seeds": seeds, "environment": environment}
    return advmdp.run(
        {**experiment, "learner": {"kind": learner}}, learners=learners, progress=False
    )


def seen(mdp, **keys):
    batches = []

    class Watcher(advmdp.Learner):
        batch = 300

        def policy(self):
            return self.setting.action_mask / self.setting.action_mask.sum(axis=1, keepdims=True)

        def learn_batch(self, played):
            batches.append(played)

    results = run(mdp, "watcher", 2000, learners={"watcher": Watcher}, **keys)
    assert [len(batch.states) for batch in batches] == [300] * 6 + [200] and results[
        "watcher"
    ].exact
    return advmdp.Episodes(*map(np.concatenate, zip(*batches, strict=True))), results


def test_bernoulli_noise_makes_two_close_arms_as_hard_as_the_built_in_ones():
    mdp = advmdp.Mdp(np.ones((1, 2, 1)), loss=[[0.49, 0.5]], horizon=1)
    hard = {"kind": "hard-loss", "horizon": 1, "width": 1, "actions": 2, "gap": 0.01}
    experiment = {"episodes": 100_000, "seeds": 32, "learner": {"kind": "ucbvi"}}
    built_in = advmdp.run({**experiment, "environment": hard})["ucbvi"].regret
    noisy, plain = (
        run(mdp, episodes=100_000, seeds=32, noise=noise) for noise in ("bernoulli", "none")
    )
    assert built_in.low < noisy["ucbvi"].regret.mean < built_in.high
    assert plain["ucbvi"].regret.mean < built_in.low and not noisy.remarks
    assert "no noise" in repr(plain) and "0.500 in the table counts as 1" in repr(plain)


def test_rows_show_the_reward_that_goes_with_the_next_state():
    reward = np.zeros((2, 1, 2))
    reward[:, :, 1] = 8
    mdp = advmdp.Mdp(np.tile([0.75, 0.25], (2, 1, 1)), reward=reward, horizon=3)
    assert mdp.solve().value == pytest.approx(6)
    played, results = seen(mdp, noise="rows", loss_range=[-2, 8])
    np.testing.assert_allclose(played.outcomes[:, 0], np.where(played.states[:, 1] == 2, 0, 0.8))
    assert played.outcomes[:, 2].mean() == pytest.approx(0.6, abs=0.03)
    assert results["watcher"].loss.mean == pytest.approx(-6 * 2000)
    np.testing.assert_allclose(seen(mdp, loss_range=[-2, 8])[0].outcomes, 0.6)
    with pytest.raises(ValueError, match="`loss_range` must hold every loss"):
        run(mdp, noise="rows", loss_range=[0, 4])


def test_a_learners_thread_keeps_its_state_through_a_run():
    local = threading.local()

    class Strict(advmdp.Learner):
        def __init__(self, setting, random):
            local.mark = self
            np.seterr(all="raise")

        def choose(self, state):
            return 0

        def learn(self, steps):
            assert local.mark is self and np.geterr()["under"] == "raise"

    mdp = advmdp.Mdp(np.ones((1, 2, 1)), loss=[[1, 0]], horizon=1)
    assert run(mdp, "strict", seeds=3, learners={"strict": Strict})["strict"].regret.mean == 200


def test_any_policy_has_a_value_and_a_live_learner_shows_its_own():
    mdp = advmdp.Mdp(np.tile(np.eye(2), (2, 1, 1)), reward=[[0, 1], [2, 4]], horizon=2)
    assert mdp.value(mdp.solve().policy) == 5 and mdp.value(np.full((2, 2), 0.5)) == 2.25
    with pytest.raises(ValueError, match="step 1, in state `1`"):
        mdp.value([[0, 1], [0, 0]])
    agent = advmdp.Agent("ucbvi", advmdp.Setting.numeric(["x", "y"], loss=(0, 1)), seed=0)
    for _ in range(200):
        episode = agent.begin()
        agent.record(episode, 0, float(agent.act(episode) == "x"))
        agent.finish(episode)
    assert agent.policy().tolist() == [[0, 1]]


def test_huge_and_masked_inputs_are_refused():
    with pytest.raises(ValueError, match="the limit is"):
        advmdp.Mdp(np.broadcast_to(1 / 5800, (5800, 2, 5800)), loss=np.zeros((5800, 2)), horizon=2)
    with pytest.raises(ValueError, match="past the limit"):
        advmdp.Setting.duels(range(10**9))
    with pytest.raises(ValueError, match="masked"):
        advmdp.Mdp(np.ones((1, 2, 1)), loss=np.ma.masked_equal([[1, 9]], 9), horizon=1)


def test_a_file_and_its_mdp_get_the_same_remark_on_their_scale(tmp_path):
    path = tmp_path / "m.csv"
    path.write_text("state,action,next_state,probability,reward\na,x,a,0.3,100\na,x,b,0.7,0\n")
    files = {"kind": "files", "horizon": 2, "world": [{"mdp": path}]}
    experiment = {"episodes": 10, "seeds": 1, "learner": [{"kind": "uniform"}]}
    with warnings.catch_warnings(action="ignore"):
        mdp = advmdp.Mdp.from_file(path, horizon=2)
        one, other = (advmdp.run(experiment | {"environment": it}).remarks for it in (files, mdp))
    assert one == other and "30.0 in the table counts as 1" in one[0] and "mean" in one[0]
