import multiprocessing
import os
import random
import resource
import signal
import threading
import time
from collections import Counter
from pathlib import Path

import pandas
import pytest

import advmdp
from advmdp import Arena

ARMS = ["a", "b", "c", "d"]
FORK = multiprocessing.get_context("fork")


def votes(arena):
    return sum(arm.votes for arm in arena.ranking()) / 2


def serve(arena, count):
    for _ in range(count):
        duel = arena.ask()
        arena.vote(duel.ticket, min(duel.left, duel.right))


def test_the_verbs(rust):
    arena = Arena("arena.db", arms=["a", "b", "c"], seed=0)
    serve(arena, 100)
    arena.observe("a", "b", winner="b")
    arena.add("d")
    arena.retire("c")
    assert (arena.arms, arena.retired, arena.changes()) == (["a", "b", "d"], ["c"], [])
    best = pandas.DataFrame(arena.ranking()).iloc[0]
    assert best["name"] == "a" and best.low < best.borda < best.high
    assert 0 < arena.expected_loss() < 0.1
    assert {*arena.ask(available=["b", "c", "d"])[1:3]} == {"b", "d"}

    arena.export("log.csv")
    log = pandas.read_csv("log.csv")
    assert (len(log), log.winner.count(), log.probability.count()) == (102, 101, 101)
    assert "Borda winner" in rust("advmdp", "rank", "arena.db")
    warm = Arena(None, ["a", "b"])
    assert warm.observe_log("arena.db") == ["c"]
    with pytest.raises(ValueError, match="left as it is"):
        arena.export("arena.db")
    with pytest.warns(UserWarning, match=r"without \['e'\]"):
        Arena("arena.db", ["a", "c", "e"])


def test_each_bad_ticket_has_an_error_of_its_own():
    arena = Arena("arena.db", ARMS)
    voted, expired = arena.ask(), Arena("arena.db", expires_after=0).ask()
    arena.vote(voted.ticket, tie=True)
    for ticket, error in [
        (voted.ticket, advmdp.AlreadyVoted),
        (expired.ticket, advmdp.ExpiredTicket),
        ("nonsense", advmdp.UnknownTicket),
    ]:
        with pytest.raises(error):
            arena.vote(ticket, tie=True)
    with pytest.raises(ValueError, match="either"):
        arena.vote(arena.ask().ticket)
    assert votes(arena) == 1


def test_a_flow_is_the_same_from_rows_a_frame_and_a_file():
    rows = [("home", "*", "*", "shop", 1), ("shop", "*", "*", "shop", 1)]
    frame = pandas.DataFrame(rows, columns=["state", "left", "right", "next_state", "probability"])
    frame.to_csv("flow.csv", index=False)
    for transitions in (rows, frame, "flow.csv"):
        with Arena("arena.db", ARMS, transitions=transitions, horizon=2) as arena:
            arena.vote(arena.ask("shop").ticket, tie=True)
    assert sum(arm.votes for arm in Arena("arena.db").ranking("shop")) == 6


def work(arena, acknowledged):
    """Notes each ticket before its vote and again after it."""
    notes = os.open(acknowledged, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        duel = arena.ask()
        os.write(notes, f"{duel.ticket}\n".encode())
        arena.vote(duel.ticket, winner=duel.left)
        os.write(notes, f"{duel.ticket}\n".encode())


def test_killed_workers_lose_no_acknowledged_vote_and_count_none_twice():
    arena, chooser = Arena("arena.db", ARMS), random.Random(0)

    def start():
        worker = FORK.Process(target=work, args=(arena, "tickets"), daemon=True)
        worker.start()
        return worker

    workers = [start() for _ in range(4)]
    for turn in range(54):
        time.sleep(chooser.uniform(0, 0.06))
        assert workers[turn % 4].is_alive()
        workers[turn % 4].kill()
        workers[turn % 4].join()
        if turn < 50:
            workers[turn % 4] = start()

    notes, counted = Counter(Path("tickets").read_text().split()), votes(arena)
    had_vote = set()
    for ticket in notes:
        try:
            arena.vote(ticket, tie=True)
        except advmdp.AlreadyVoted:
            had_vote.add(ticket)
    acknowledged = {ticket for ticket, count in notes.items() if count == 2}
    assert len(acknowledged) > 200 and acknowledged <= had_vote
    assert counted == len(had_vote)
    assert Arena("arena.db").ranking() == arena.ranking()


def fill_the_disk(arena, results):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, most))
    count = 0
    with pytest.raises(OSError):
        while count < 10_000:
            arena.observe("a", "b", "a")
            count += 1
    assert votes(arena) == count > 0
    resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
    arena.observe("a", "b", "a")
    results.put(count + 1)


def test_a_full_disk_is_an_error_that_loses_nothing():
    arena, results = Arena("arena.db", ARMS), FORK.Queue()
    worker = FORK.Process(target=fill_the_disk, args=(arena, results))
    worker.start()
    assert results.get(timeout=30) == votes(arena)
    worker.join()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forking_while_threads_are_at_work():
    arena = Arena("arena.db", ARMS)
    threads = [threading.Thread(target=serve, args=(arena, 200)) for _ in range(3)]
    workers = [FORK.Process(target=serve, args=(arena, 20), daemon=True) for _ in range(8)]
    for helper in threads + workers:
        helper.start()
    for helper in threads + workers:
        helper.join(60)
    assert [worker.exitcode for worker in workers] == [0] * 8
    assert votes(arena) == 3 * 200 + 8 * 20


def test_slips_that_would_lose_or_spoil_votes_are_refused(tmp_path):
    arena = Arena(tmp_path / "arena.db", ARMS)
    ticket = arena.ask().ticket
    with pytest.raises(ValueError, match="must be True or False"):
        arena.vote(ticket, tie="false")
    for name in "arena.db-wal", "arena.db-shm":
        with pytest.raises(ValueError, match="part of an arena"):
            arena.export(tmp_path / name)
    dated = pandas.DataFrame({"winner": ["a", "b"], "loser": ["b", "a"], "day": [1, 2]})
    with pytest.raises(ValueError, match="takes no `windows`"):
        arena.observe_log(dated, time="day", windows=2)
    arena.vote(ticket, tie=True)
    assert votes(arena) == 1
