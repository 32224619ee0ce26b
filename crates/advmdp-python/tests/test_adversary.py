import concurrent.futures
import json

import numpy as np
import pytest

import advmdp

RANDOM = {"kind": "random-preference", "horizon": 3, "width": 2, "arms": 3, "phases": 3}


def run(environment, kinds=("uniform",), episodes=300, seeds=2, **options):
    if isinstance(environment, type):
        options["environments"], environment = {"own": environment}, {"kind": "own"}
    learners = [{"kind": kind} for kind in kinds]
    experiment = {"episodes": episodes, "seeds": seeds, "environment": environment}
    return advmdp.run({**experiment, "learner": learners}, progress=False, **options)


def copy_of(instance, changes=False):
    class Copy(advmdp.Adversary):
        changes_transitions = changes

        def next_world(self, episode):
            return instance.next_world(episode)

    return Copy


class Spoiler(advmdp.Adversary):
    def __init__(self, episodes, random, period=10):
        self.period, self.worst = period, 0

    def next_world(self, episode):
        return advmdp.World(loss=np.eye(2)[self.worst], noise="none"), self.period

    def observe(self, played):
        assert played.actions.shape == (self.period, 1)
        assert (played.outcomes == (played.actions == self.worst)).all()
        self.worst = int(played.actions.mean() > 0.5)


@pytest.mark.parametrize("objective", ["borda", "condorcet"])
def test_a_copy_of_a_built_in_adversary_gives_its_regret(objective):
    environment = {**RANDOM, "instance_seed": 5, "objective": objective}
    instance, kinds = advmdp.Instance(environment, episodes=3000), ["uniform", "tracker"]
    built_in = run(environment, kinds, 3000, 8)
    copied = run(
        {"kind": "own", "objective": objective},
        kinds,
        3000,
        8,
        environments={"own": copy_of(instance)},
    )
    for score in ("regret", "dynamic_regret", "loss"):
        np.testing.assert_allclose(
            copied["uniform"].scores(score), built_in["uniform"].scores(score), atol=1e-8
        )
    assert (
        built_in["tracker"].regret.low
        < copied["tracker"].regret.mean
        < built_in["tracker"].regret.high
    )
    uniform = built_in["uniform"]
    assert uniform.quantile(0) == uniform.quantile(1)
    assert instance.best_loss == pytest.approx(uniform.loss.mean - uniform.regret.mean)
    assert uniform.loss.mean - uniform.dynamic_regret.mean == pytest.approx(
        1000 * sum(instance.optimum(episode).value for episode in (0, 1000, 2000))
    )


def test_changing_transitions_are_held_against_a_policy_with_memory():
    environment = {"kind": "history-example"}
    instance = advmdp.Instance(environment, episodes=301)
    copied = run(copy_of(instance, changes=True), episodes=301)["uniform"]
    np.testing.assert_allclose(
        copied.curves, run(environment, episodes=301)["uniform"].curves, atol=1e-9
    )
    with pytest.raises(ValueError, match="episode 1: the transitions changed"):
        run(copy_of(instance))


def test_one_that_reacts_is_swept_and_sent_to_an_executor():
    arguments = {"environments": {"own": Spoiler}, "kinds": ["ucbvi"]}
    here = run({"kind": "own", "period": [5, 30]}, **arguments)
    with concurrent.futures.ProcessPoolExecutor(2) as executor:
        there = run({"kind": "own", "period": [5, 30]}, executor=executor, **arguments)
    np.testing.assert_array_equal(here.curves()["regret"], there.curves()["regret"])
    assert (
        here.worst("period", "loss")[0].loss.mean
        == max(it.loss.mean for it in here.summaries)
        > 150
    )


@pytest.mark.parametrize(
    "change, words",
    [
        ({"loss": [[0.5, 0.5], [np.nan, 0.5]]}, r"`loss\[1, 0\]` is nan"),
        ({"loss": [0.5, 1.5]}, r"`loss\[1\]` is 1.5"),
        ({"loss": np.zeros((2, 3))}, r"was \(2, 2, 2\) and is now \(2, 2, 3\)"),
        ({"transitions": np.full((2, 2, 2), 0.4)}, r"`transitions\[0, 0\]` sums to 0.8"),
        ({"transitions": np.ones((2, 2, 1))}, r"`transitions` has the shape \(2, 2, 1\)"),
        (
            {"loss": None, "preferences": [[0.5, 0.7], [0.7, 0.5]]},
            r"`preferences\[0, 1\]` and its mirror",
        ),
    ],
)
def test_a_wrong_world_is_an_error_with_its_episode_and_place(change, words):
    class Wrong(advmdp.Adversary):
        def next_world(self, episode):
            good = {"loss": np.zeros((2, 2)), "horizon": 2}
            return advmdp.World(**(good | change if episode else good)), 7

    with pytest.raises(ValueError, match=f"`Wrong`, episode 7: .*{words}"):
        run(Wrong)


@pytest.mark.parametrize("when", [0, 20])
def test_the_users_own_exception_comes_back(when):
    class Failing(Spoiler):
        def next_world(self, episode):
            return super().next_world(episode) if episode < when else {}["mine"]

    with pytest.raises(KeyError, match="mine"):
        run(Failing)


def test_an_array_of_losses_is_an_environment():
    losses = np.random.default_rng(0).random((300, 2, 1, 3))
    best = losses.sum(axis=0).min(axis=-1).sum()
    assert run(losses)["uniform"].regret.mean == pytest.approx(losses.mean(axis=-1).sum() - best)
    with pytest.raises(ValueError, match="losses for 300 of the 301 episodes"):
        run(losses, episodes=301)


def test_preferences_may_be_an_array_and_be_scored_against_the_condorcet_winner():
    # Arm 0 beats both narrowly, and arm 1 has the best Borda score.
    matrix = np.array([[0.5, 0.55, 0.55], [0.45, 0.5, 1], [0.45, 0, 0.5]])
    environment = {"kind": "files", "world": [{"preferences": matrix}]}
    assert run(environment)["uniform"].regret.mean == pytest.approx(300 * 0.15)
    assert run({**environment, "objective": "condorcet"})["uniform"].regret.mean == pytest.approx(
        10
    )
    matrix[0, 2], matrix[2, 0] = 0.4, 0.6
    with pytest.raises(ValueError, match="state `start` of step 0 has no Condorcet winner"):
        run({**environment, "objective": "condorcet"})


def test_finished_runs_are_counted_and_changed_code_is_not_reused(tmp_path):
    class Changed(Spoiler):
        def observe(self, played):
            self.worst = 1

    assert [run(Spoiler, seeds=seeds, out=tmp_path / "a").reused for seeds in (2, 3)] == [0, 2]
    assert (
        "0.95"
        in json.loads((tmp_path / "a/summary.json").read_text())["learners"][0]["regret_quantiles"]
    )
    with pytest.raises(ValueError, match="the code or data of `own` has changed"):
        run(Changed, seeds=3, out=tmp_path / "a")
    run(np.zeros((300, 1, 1, 2)), out=tmp_path / "b")
    with pytest.raises(ValueError, match="`arrays` has changed"):
        run(np.ones((300, 1, 1, 2)), out=tmp_path / "b")


def test_a_bare_array_needs_all_its_axes_and_is_said_to_have_no_noise():
    bandit = np.eye(2)[[0, 1] * 150]
    for short in bandit, bandit[:, None]:
        with pytest.raises(ValueError, match=r"must be \(T, H, S, A\)"):
            run(short)
    results = run(bandit[:, None, None])
    assert results["uniform"].regret.mean == 0 and "no noise" in results.remarks[0]
    assert run(advmdp.World(loss=bandit[0])).remarks == []
    with pytest.raises(ValueError, match="`World`, episode 0: `noise` is for a `loss`"):
        run(advmdp.World(preferences=np.full((2, 2), 0.5), noise="none"))


class Swapper(advmdp.Adversary):
    """Swaps where the two actions lead in every other episode."""

    changes_transitions = True

    def next_world(self, episode):
        moves = np.stack([np.roll(np.eye(2), episode, axis=0)] * 2)
        return advmdp.World(loss=[[0, 0], [1, 1]], transitions=moves, horizon=2), 1


class DuelSwapper(Swapper):
    def next_world(self, episode):
        moves = np.broadcast_to(np.eye(2)[episode % 2], (2, 4, 2))
        return advmdp.World(preferences=np.full((2, 2), 0.5), transitions=moves, horizon=2), 1


def test_where_transitions_change_no_learner_is_told_the_first_worlds():
    with pytest.raises(ValueError, match='`tracker`.*`transitions = "unknown"`'):
        run(DuelSwapper, ["tracker"])
    learner = {"kind": "tracker", "transitions": "unknown"}
    experiment = {"episodes": 50, "environment": {"kind": "own"}, "learner": learner}
    results = advmdp.run(experiment, environments={"own": DuelSwapper})
    assert results["tracker"].comparator == "history-dependent"


def test_an_adversary_can_state_the_transitions_that_learners_are_told():
    told = []

    class Curious(advmdp.Learner):
        needs_transitions = True

        def choose(self, state):
            told.append(self.setting.successors(0, 0))
            return 0

        def learn(self, steps):
            pass

    def telling(transitions):
        return type("Telling", (Swapper,), {"told_transitions": transitions})

    arguments = {"kinds": ["curious"], "learners": {"curious": Curious}, "episodes": 2}
    with pytest.raises(ValueError, match="needs known transitions"):
        run(Swapper, **arguments)
    run(telling(np.broadcast_to([0.25, 0.75], (2, 2, 2))), **arguments)
    assert dict(told[0]) == {2: 0.25, 3: 0.75}
    with pytest.raises(ValueError, match=r"episode 1: `transitions\[0, 0, 0, 1\]` is above 0"):
        run(telling(np.stack([np.eye(2)] * 2)), **arguments)
    with pytest.raises(ValueError, match="in `told_transitions`, .* sums to 2"):
        run(telling(np.ones((2, 2, 2))), **arguments)


def test_an_adversary_takes_the_key_comparator():
    # The best Markov policy loses 0.4 in each episode.
    environment = {"kind": "history-example"}
    copy = copy_of(advmdp.Instance(environment, episodes=300), changes=True)
    comparators = {"comparator": ["history", "markov", "none"]}
    with pytest.warns(UserWarning, match="Some runs have no regret, since .* is `none`"):
        copied = run({"kind": "own", **comparators}, environments={"own": copy})
        built_in = run(environment | comparators)
    for history, markov, none in copied.summaries, built_in.summaries:
        names = [history.comparator, markov.comparator, none.comparator]
        assert names == ["history-dependent", "markov", "none"]
        assert markov.loss.mean - markov.regret.mean == pytest.approx(300 * 0.4)
        assert history.regret.mean > markov.regret.mean + 10
        assert none.regret is None and none.loss == history.loss
    instance = advmdp.Instance(environment | {"comparator": "markov"}, episodes=300)
    assert instance.best_loss == pytest.approx(300 * 0.4)


def test_a_comparator_that_outgrows_its_limit_leaves_the_other_scores(tmp_path):
    class Large(advmdp.Adversary):
        changes_transitions = True

        def next_world(self, episode):
            moves = self.random.dirichlet(np.ones(3), size=(7, 3, 16))
            return advmdp.World(loss=self.random.random((8, 3, 16)), transitions=moves), 10

    with pytest.warns(UserWarning, match="There is no regret, since .* too large to find"):
        results = run(Large, episodes=20, seeds=1, out=tmp_path / "out")
    summary = results["uniform"]
    assert summary.regret is None and np.isnan(results.curves()["regret"]).all()
    assert 0 < summary.dynamic_regret.mean < summary.loss.mean
    assert "too large" in repr(results) and "<svg" in results._repr_svg_()
    with pytest.raises(ValueError, match="has no 'regret', since .* are dynamic_regret, loss"):
        results.table()


CYCLE = np.array([[0.5, 0.9, 0.3], [0.1, 0.5, 0.6], [0.7, 0.4, 0.5]])
# Arm 0 beats both others, but arm 1 has the best Borda score.
NARROW = np.array([[0.5, 0.55, 0.55], [0.45, 0.5, 1.0], [0.45, 0.0, 0.5]])


@pytest.mark.parametrize(("matrix", "objective"), [(NARROW, "condorcet"), (CYCLE, "von-neumann")])
def test_a_worlds_objective_scores_it_and_aims_the_learner(matrix, objective):
    files = {"kind": "files", "objective": objective, "world": [{"preferences": matrix}]}
    world = advmdp.World(preferences=matrix, objective=objective)
    copy = copy_of(advmdp.Instance(files, episodes=300), changes=True)
    expected, *others, borda = (
        run(environment, ["tracker"])["tracker"].regret.mean
        for environment in [files, world, copy, advmdp.World(preferences=matrix)]
    )
    assert others == pytest.approx([expected] * 2) and borda != pytest.approx(expected)


@pytest.mark.parametrize(
    ("world", "words"),
    [
        (advmdp.World(preferences=CYCLE, objective="condorcet"), "no Condorcet winner"),
        (advmdp.World(preferences=CYCLE, objective="copeland"), "copeland"),
        (advmdp.World(loss=[0, 1], objective="condorcet"), "is for `preferences`"),
    ],
)
def test_an_objective_that_does_not_fit_is_refused(world, words):
    with pytest.raises((ValueError, KeyError), match=words):
        run(world)


def watcher(seen):
    class Watcher(advmdp.Adversary):
        """Punishes the likelier action."""

        loss = (0.5, 0.5)

        def observe_policy(self, policy):
            seen.append(policy)
            if policy is not None:
                self.loss = np.eye(2)[policy[0, 0].argmax()]

        def next_world(self, episode):
            return advmdp.World(loss=self.loss, noise="none"), 1

    return Watcher


def test_an_adversary_sees_the_policy_of_the_coming_episode():
    class Alternating(advmdp.Learner):
        turn = 0

        def policy(self):
            return np.eye(2)[[self.turn]]

        def learn(self, steps):
            self.turn = 1 - self.turn

    seen = []
    results = run(watcher(seen), ["turns"], seeds=1, learners={"turns": Alternating})
    assert results["turns"].loss.mean == 299.5
    assert len(seen) == 299 and seen[0].tolist() == [[[0, 1]]]


def test_a_learner_with_memory_shows_no_policy():
    seen = []
    run(watcher(seen), ["ad-ftrl"], seeds=1)
    assert seen == [None] * 299


def sequence(make, episodes=1, changes=False):
    class Sequence(advmdp.Adversary):
        changes_transitions = changes

        def next_world(self, episode):
            return advmdp.World(**make(episode, self.random)), episodes

    return Sequence


def random_duels(random, *shape):
    strengths = random.normal(size=(*shape, 1, 3))
    return 1 / (1 + np.exp(strengths - strengths.swapaxes(-1, -2)))


@pytest.mark.filterwarnings("ignore:`ad-ftrl`")
@pytest.mark.parametrize(
    "make",
    [
        lambda _, random: {"loss": random.random(3)},
        lambda _, random: {"loss": random.random(3).tolist(), "noise": "none"},
        lambda _, random: {"loss": random.random((3, 2)).T, "horizon": 3, "start": [0.3, 0.7]},
        lambda _, random: {"loss": random.integers(2, size=(2, 2, 3)), "start": 1},
        lambda _, random: {"loss": random.random(6).astype(">f8")[::-2]},
        lambda _, random: {"loss": np.frombuffer(b"." + random.random(3).tobytes(), offset=1)},
        lambda _, random: {"loss": [1 + 1e-10, random.random()]},
        lambda t, random: {"loss": random.random(3), "noise": "none" if t % 3 else "bernoulli"},
        lambda _, random: {"preferences": random_duels(random).T, "objective": "condorcet"},
        lambda _, random: {"preferences": random_duels(random, 2), "horizon": 2},
    ],
)
def test_a_world_with_only_new_values_is_the_one_that_a_full_check_gives(make):
    # A count of episodes that is not an `int` has every world checked in full.
    quick, full = (run(sequence(make, count), ["ad-ftrl"], 60)["ad-ftrl"] for count in (1, 1.0))
    np.testing.assert_array_equal(quick.curves, full.curves)
    assert quick.loss == full.loss


def test_arrays_that_are_edited_in_place_are_read_again():
    loss, start, moves = np.zeros((2, 2)), np.array([1.0, 0.0]), np.zeros((2, 2, 2))

    def make(episode, _):
        loss[1] = 0.5 if episode < 4 else 1.0
        moves[:] = np.eye(2)[int(episode >= 2)]
        start[:] = np.eye(2)[int(episode >= 9)]
        return {"loss": loss, "transitions": moves, "start": start, "horizon": 2}

    edited = sequence(make, changes=True)
    assert run(edited, episodes=9, seeds=1)["uniform"].loss.mean == 2 * 0.5 + 5 * 1.0
    with pytest.raises(ValueError, match="episode 9: `start` can't change"):
        run(edited, episodes=10, seeds=1)


@pytest.mark.parametrize(
    ("good", "bad", "words"),
    [
        ({"loss": [0, 1]}, {"loss": [0, -0.1]}, r"`loss\[1\]` is -0.1"),
        ({"loss": [0, 1]}, {"loss": [0, "1"]}, "must be an array of real numbers"),
        ({"loss": [0, 1]}, {"loss": np.ma.array([0, 1], mask=[0, 1])}, "masked"),
        ({"loss": [0, 1]}, {"loss": [0, 1], "preferences": CYCLE}, "and not both"),
        ({"loss": [0, 1]}, {}, "needs either"),
        ({"preferences": CYCLE}, {"preferences": CYCLE * 0.9}, "and its mirror sum to 0.9"),
        ({"preferences": CYCLE}, {"loss": CYCLE}, "can't change"),
    ],
)
def test_a_fault_after_many_good_worlds_is_named(good, bad, words):
    with pytest.raises(ValueError, match=f"`Sequence`, episode 5: .*{words}"):
        run(sequence(lambda episode, _: good if episode < 5 else bad))


def test_runs_that_take_turns_give_the_curves_of_one_thread():
    drawing = sequence(lambda _, random: {"loss": random.random(2)})
    one, many = (run(drawing, episodes=2000, seeds=4, threads=threads) for threads in (1, 4))
    np.testing.assert_array_equal(one["uniform"].curves, many["uniform"].curves)
