import datetime
import math

import numpy as np
import pandas as pd
import pytest

import advmdp

LOG = pd.DataFrame(
    {
        "a": ["tea", "tea", "cocoa", "tea", "tea"],
        "b": ["coffee", "coffee", "tea", "cocoa", "cocoa"],
        "won": [1, 2, 1, 1, None],
        "count": [30, 10, 20, 40, 1],
        "day": pd.date_range("2024-01-01", periods=5),
        "menu": ["hot", "hot", "iced", "iced", "iced"],
    }
)
COLUMNS = {"left": "a", "right": "b", "winner": "won", "outcomes": [1, 2]}


def test_a_frame_and_its_file_give_the_same_ratings(tmp_path):
    LOG.to_csv(tmp_path / "log.csv", sep=";", index=False)
    ranking = advmdp.rank(LOG, **COLUMNS)
    assert ranking.arms == advmdp.rank(tmp_path / "log.csv", **COLUMNS).arms
    assert [arm.name for arm in ranking.arms] == ["tea", "cocoa", "coffee"]
    assert ranking.arms[0].rating == pytest.approx(math.log(6) / 3)
    assert "Highest rating:     tea" in repr(ranking) and "no result: 1" in repr(ranking)


def test_segments_and_windows_become_one_frame(tmp_path):
    page = tmp_path / "page.html"
    frame = advmdp.rank(LOG, **COLUMNS, by="menu", time="day", windows=2, out=page).to_pandas()
    assert len(frame) == 15 and page.read_text().count("<svg") == 9
    hot = frame[frame.segment == "hot"].set_index("name").rating
    assert hot["tea"] == pytest.approx(math.log(3) / 2) and math.isnan(hot["cocoa"])


def test_a_frame_has_clusters_controls_and_an_anchor_as_its_file_has(tmp_path):
    random = np.random.default_rng(0)
    lengths = random.integers(100, 900, size=(2, 600))
    won = random.random(600) < lengths[0] / lengths.sum(axis=0)
    log = pd.DataFrame({"left": 7, "right": 8, "winner": np.where(won, "left", "right")})
    log = log.assign(a=lengths[0], b=lengths[1], voter=random.integers(12, size=600))
    log.to_csv(tmp_path / "log.csv", index=False)
    ranking = advmdp.rank(log, control=["a", "b"], anchor=8)
    assert ranking.arms == advmdp.rank(tmp_path / "log.csv", control="a,b", anchor="8").arms
    assert "the same `voter`" in ranking.findings[0] and "`a` and `b`" in ranking.findings[1]
    anchor = ranking.to_pandas().set_index("name").loc["8"]
    assert (anchor.rating, anchor.rank_low, anchor.rank_high, anchor.tier) == (0, 1, 2, 1)


def test_a_misspelt_option_is_an_error():
    with pytest.raises(KeyError, match="did you mean `winner`"):
        advmdp.rank(LOG, winer="won")


def test_an_experiment_can_fill_unseen_pairs_from_the_ratings(tmp_path):
    (tmp_path / "log.csv").write_text("winner,loser,count\nx,y,3\ny,x,1\ny,z,3\nz,y,1")
    for unseen, outer, words in [
        ({"unseen": "even"}, 0.5, "count as even"),
        ({"unseen": "fit"}, 0.9, "are filled in"),
        ({}, 0.9, "are filled in"),
    ]:
        world = {"preferences": tmp_path / "log.csv", **unseen}
        environment = {"kind": "files", "world": [world]}
        with pytest.warns(UserWarning, match=words):
            results = advmdp.run(
                {"episodes": 100, "environment": environment, "learner": [{"kind": "uniform"}]}
            )
        assert results["uniform"].regret.mean == pytest.approx(100 * ((1.25 + outer) / 3 - 0.5))


def test_solve_takes_a_discount():
    mdp = advmdp.Mdp(np.ones((1, 1, 1)), reward=[[1.0]], horizon=3)
    assert mdp.solve(discount=0.5).value == 1.75


def test_a_square_of_counts_is_read_by_rank_and_by_an_experiment(tmp_path):
    square = pd.DataFrame([[0, 3], [1, 0]], index=["x", "y"], columns=["x", "y"])
    assert advmdp.rank(square, counts=True).arms[0].borda == 0.625
    square.to_csv(tmp_path / "wins.csv")
    world = {"preferences": tmp_path / "wins.csv", "counts": True}
    environment = {"kind": "files", "world": [world]}
    results = advmdp.run(
        {"episodes": 8, "environment": environment, "learner": [{"kind": "uniform"}]}
    )
    assert results["uniform"].regret.mean == pytest.approx(1)


def test_printed_names_cannot_reorder_the_text():
    name = "a\u202eb"
    ranking = advmdp.rank(pd.DataFrame({"winner": [name, name, "c"], "loser": ["c", "c", name]}))
    learner = {"kind": "uniform", "name": name}
    environment = {"kind": "lock", "horizon": 2, "arms": 2}
    results = advmdp.run({"episodes": 10, "environment": environment, "learner": [learner]})
    assert ranking.arms[0].name == results.summaries[0].name == name
    for text in map(repr, [ranking, results]):
        assert "\u202e" not in text and "a\\u202eb" in text


def test_a_frame_has_no_comments_and_records_are_a_log():
    votes = {"prompt": ["# Write", "#", "hi", "yo"], "left": "a", "right": "b", "winner": [*"aaba"]}
    frame = pd.DataFrame(votes)
    for log in frame, frame.set_index("prompt"), frame.to_dict("records"):
        best = advmdp.rank(log).arms[0]
        assert (best.name, best.duels) == ("a", 4)


@pytest.mark.parametrize("arms", [["x", "y", "z"], [0, 1, 2], [30, 10, 20]])
def test_the_rows_of_a_square_are_matched_by_label(arms):
    chances = [[0.5, 0.9, 0.8], [0.1, 0.5, 0.6], [0.2, 0.4, 0.5]]
    square = pd.DataFrame(chances, index=arms, columns=arms)
    expected = advmdp.rank(square).arms
    assert [arm.name for arm in expected] == list(map(str, arms))
    for shuffled in square.iloc[[2, 0, 1]], square.iloc[:, [2, 0, 1]]:
        assert advmdp.rank(shuffled).arms == expected
    wins = (square * 10 - 5 * np.eye(3)).round().iloc[[2, 0, 1]]
    assert advmdp.rank(wins, counts=True).arms[0].name == str(arms[0])


RECORDS = [
    {
        "model_a": "tea",
        "model_b": "coffee",
        "winner_model_a": won,
        "winner_model_b": not won,
        "turns": [{"text": "hello", "score": math.nan}],
        "prompt": ["hello", "again"],
        "wait": datetime.timedelta(seconds=day),
        "seconds": math.nan,
        "judge": {"language": "en" if won else "de"},
        "day": datetime.datetime(2024, 1, day),
    }
    for day, won in enumerate([True, True, True, False], start=1)
]
FRAMES = {
    "records": lambda: RECORDS,
    "pandas": lambda: pd.DataFrame(RECORDS),
    "polars": lambda: pytest.importorskip("polars").DataFrame(RECORDS),
    "lazy": lambda: pytest.importorskip("polars").LazyFrame(RECORDS),
    "arrow": lambda: pytest.importorskip("pyarrow").Table.from_pylist(RECORDS),
    "stream": lambda: FRAMES["arrow"]().to_reader(),
}


@pytest.mark.filterwarnings("ignore:.*ignored columns")
@pytest.mark.parametrize("kind", FRAMES)
def test_any_frame_is_read_whatever_its_other_columns_hold(kind):
    ranking = advmdp.rank(FRAMES[kind](), by="judge.language", time="day", windows=2)
    assert (ranking.arms[0].name, ranking.arms[0].borda) == ("tea", 0.625)
    assert ranking.segments["de"].arms[0].name == "coffee"
    assert next(iter(ranking.windows)) == ("2024-01-01", "2024-01-02")
    environment = {"kind": "files", "world": [{"preferences": FRAMES[kind]()}]}
    results = advmdp.run(
        {"episodes": 8, "environment": environment, "learner": [{"kind": "uniform"}]}
    )
    assert results["uniform"].regret.mean == pytest.approx(1)


def test_only_the_columns_that_are_needed_are_converted():
    class Unwritable:
        def __str__(self):
            raise AssertionError("this column isn't needed")

    log = pd.DataFrame({"winner": [1, 2, None], "loser": [2, 1, 1], "note": Unwritable()})
    assert [(arm.name, arm.duels) for arm in advmdp.rank(log).arms] == [("1", 2), ("2", 2)]
    with pytest.raises(ValueError, match="the columns are `winner`, `loser`, `note`"):
        advmdp.rank(pd.concat([log] * 2), loser="lost")


def test_a_frame_of_an_export_has_the_arenas_names(tmp_path):
    arena = advmdp.Arena(tmp_path / "arena.db", arms=["=x", "y"])
    arena.vote(arena.ask().ticket, winner="=x")
    arena.export(tmp_path / "votes.csv")
    assert advmdp.rank(pd.read_csv(tmp_path / "votes.csv")).arms[0].name == "=x"
