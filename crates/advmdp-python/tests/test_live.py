import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from conftest import ROOT

import advmdp
from advmdp import Agent, Live, Mdp, Setting

DRINKS = Setting.duels(["coffee", "juice", "tea"])


def duel(live, episodes):
    """What tests/peer/live.rs does."""
    for _ in range(episodes):
        episode = live.begin()
        step, left, right = live.ask(episode)
        live.report(episode, step, max(left, right))
        live.finish(episode)
    return live


def pull(agent, episodes, outcomes):
    played = []
    for _ in range(episodes):
        episode = agent.begin()
        played.append(agent.act(episode))
        agent.record(episode, 0, outcomes[played[-1]])
        agent.finish(episode)
    return played


def test_checkpoints_are_rusts_in_both_directions(rust):
    live = duel(Live("soft-backup", DRINKS, seed=7), 50)
    live.save("python-50")
    rust("examples/live-peer", "rust-50")
    assert Path("python-50").read_bytes() == Path("rust-50").read_bytes()
    rust("examples/live-peer", "rust-100", "python-50")
    duel(Live.load("rust-50")[0], 50).save("python-100")
    assert Path("python-100").read_bytes() == Path("rust-100").read_bytes()
    assert Path("python-100").read_bytes() != Path("python-50").read_bytes()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", advmdp.learner_kinds())
def test_every_kind_plays_on_from_a_pickle(kind):
    try:
        learner = Live(kind, DRINKS, seed=1, episodes=1000)
    except ValueError as error:
        assert "numeric losses" in str(error)
        learner = Agent(kind, Setting.numeric(["a", "b"], reward=(-5, 5)), seed=1, episodes=1000)

    def play(learner):
        return (
            duel(learner, 30) if isinstance(learner, Live) else pull(learner, 30, {"a": 4, "b": -1})
        )

    play(learner)
    before = pickle.dumps(learner)
    copy = pickle.loads(before)
    play(learner), play(copy)
    assert pickle.dumps(copy) == pickle.dumps(learner) != before


def test_open_episodes_survive_and_come_back_in_any_order():
    Path("m.csv").write_text(
        "state,left,right,next_state,probability,terminated\n"
        "home,*,*,shop,0.5,0\nhome,*,*,shop,0.5,1\nshop,*,*,shop,1,0\n"
    )
    setting = Setting.known_duels(["a", "b"], "m.csv", horizon=2, ended_loss=0.5)
    live = Live("soft-backup", setting, seed=0, learning_rate=0.25)
    first, second, _ = live.begin(), live.begin(), live.begin()
    shown = live.ask(first, "home")
    live.ask(second, "home")
    live.save("saved", [first])
    live, [first] = Live.load("saved")
    second = pickle.loads(pickle.dumps(second))
    live.end(second)
    live.report(second, 0, tie=True)
    live.finish(second)
    assert live.ask(first, "shop").step == 1
    live.report(first, 1, None)
    live.report(first, 0, shown.left)
    live.finish(first)
    assert live.abandon_before(3) == 1
    assert live.parameters["learning_rate"] == 0.25
    with pytest.raises(ValueError, match="not open"):
        live.finish(first)


def test_a_live_learner_finds_the_best_arm():
    live = duel(Live("soft-backup", DRINKS, seed=0), 2000)
    scores = live.borda_scores()
    assert sorted(scores, key=scores.get) == ["coffee", "juice", "tea"]
    assert live.best_pair() == ("tea", "tea")


def test_rewards_in_any_units_teach_what_their_losses_do():
    dollars = Setting.numeric(["b", "a"], reward=(-10, 30))
    paid = Agent("o-reps", dollars, seed=3)
    plain = Agent("o-reps", Setting.numeric(["b", "a"], loss=(0, 1)), seed=3)
    played = pull(paid, 200, {"a": 20, "b": 0})
    paid.save("saved")
    paid, _ = Agent.load("saved", dollars)
    played += pull(paid, 200, {"a": 20, "b": 0})
    assert played == pull(plain, 400, {"a": 0.25, "b": 0.75})
    assert paid.best_action() == "a"


@pytest.mark.parametrize("known", [False, True])
def test_ucbvi_improves_on_a_real_frozen_lake(known):
    env, horizon = gymnasium.make("FrozenLake-v1"), 20
    mdp = Mdp.from_gymnasium(env, horizon=horizon)
    later = [range(16)] * (horizon - 1)
    unknown = Setting.numeric(range(4), reward=(0, 1), start=0, later=later, can_end=True)
    agent = Agent("ucbvi", Setting.of(mdp) if known else unknown, seed=0)
    env.reset(seed=0)
    wins = []
    for _ in range(20_000):
        episode, (state, _) = agent.begin(), env.reset()
        for step in range(horizon):
            state, reward, terminated, _, _ = env.step(int(agent.act(episode, state)))
            agent.record(episode, step, reward)
            if terminated:
                agent.end(episode)
                break
        agent.finish(episode)
        wins.append(reward)
    early, late = np.mean(wins[:1000]), np.mean(wins[-1000:])
    assert late > 2 * early and late > 0.5 * mdp.solve().value


def test_unknown_names_are_key_errors():
    live = Live("soft-backup", DRINKS, seed=0)
    episode = live.begin()
    with pytest.raises(KeyError, match="did you mean `soft-backup`"):
        Live("softbackup", DRINKS, seed=0)
    with pytest.raises(KeyError, match="did you mean `learning_rate`"):
        Live("soft-backup", DRINKS, seed=0, learningrate=0.1)
    with pytest.raises(KeyError, match="unknown state `home`"):
        live.ask(episode, "home")
    live.ask(episode)
    with pytest.raises(KeyError, match="unknown winner `milk`"):
        live.report(episode, 0, "milk")


def test_bad_values_are_value_errors():
    setting = Setting.numeric(["a", "b"], reward=(0, 10))
    agent = Agent("ucbvi", setting, seed=0)
    episode = agent.begin()
    agent.act(episode)
    agent.save("saved")
    Path("cut").write_bytes(Path("saved").read_bytes()[:-9])
    for message, call in {
        "the reward of this step is 11": lambda: agent.record(episode, 0, 11),
        "is nan": lambda: agent.record(episode, 0, np.nan),
        "`step` is -1": lambda: agent.record(episode, -1, 1),
        "made all its 1 steps": lambda: agent.act(episode),
        "needs an `advmdp.Agent`": lambda: Live.load("saved"),
        "needs an `advmdp.Live`": lambda: Agent("uniform", DRINKS, seed=0),
        "cut short": lambda: Agent.load("cut", setting),
        "other states": lambda: Agent.load("saved", Setting.numeric(["a", "c"], reward=(0, 10))),
        "`learning_rate` is NaN": lambda: Live("global", DRINKS, seed=0, learning_rate=np.nan),
        "list of names": lambda: Setting.duels("ab"),
        r"`later\[0\]`": lambda: Setting.duels(["a", "b"], later=["home"]),
        "named twice": lambda: Setting.numeric(["a", "a"], loss=(0, 1)),
        "no actions": lambda: Setting.numeric([], loss=(0, 1)),
        r"`loss` is \(1, 1\)": lambda: Setting.numeric(["a"], loss=(1, 1)),
        "has ended is 0": lambda: Setting.numeric(["a"], loss=(1, 2), can_end=True),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(OSError, match="absent"):
        Live.load("absent")


def test_an_agent_acts_through_the_longest_episode():
    # Work that grew with the square of the horizon would keep this from ever ending.
    horizon = 100_000
    setting = Setting.numeric(["a", "b"], loss=(0, 1), later=[["start"]] * (horizon - 1))
    agent = advmdp.Agent("uniform", setting, seed=0)
    for _ in range(3):
        episode = agent.begin()
        for step in range(horizon):
            agent.act(episode)
            agent.record(episode, step, 0.5)
        agent.finish(episode)
    assert episode.steps == horizon


def test_a_checkpoint_holds_its_units_so_load_needs_no_setting():
    advmdp.Agent("ucbvi", Setting.numeric(["a", "b"], reward=(0, 10)), seed=0).save("saved")
    agent, _ = advmdp.Agent.load("saved")
    episode = agent.begin()
    agent.act(episode)
    with pytest.raises(ValueError, match="11"):
        agent.record(episode, 0, 11)
    agent.record(episode, 0, 7)


def test_a_checkpoint_without_units_is_not_guessed_at():
    with pytest.raises(ValueError, match="losses or rewards.*give `load` the setting"):
        advmdp.Agent.load(ROOT / "tests/fixtures/checkpoints-1/ucbvi.agent")


def test_known_duels_take_rows_as_they_take_a_file(tmp_path):
    path = tmp_path / "flow.csv"
    path.write_text("state,left,right,next_state,probability\nhome,*,*,shop,1\nshop,*,*,shop,1\n")
    rows = [("home", "*", "*", "shop", 1), ("shop", "*", "*", "shop", 1)]
    for table in (path, rows):
        setting = advmdp.Setting.known_duels(["a", "b"], table, horizon=2)
        assert setting.state_names == ["home", "shop"] and setting.successors(0, 3) == {1: 1}


def test_a_newcomers_slips_name_their_cure():
    setting = advmdp.Setting.duels(["a", "b"], start="home", later=[["shop"]])
    with pytest.raises(TypeError, match="`Live` needs a `seed`"):
        advmdp.Live("tracker", setting)
    live = advmdp.Live("tracker", setting, seed=0, transitions="unknown")
    episode = live.begin()
    live.ask(episode, "home")
    with pytest.raises(ValueError, match="`ended_loss`"):
        live.end(episode)
