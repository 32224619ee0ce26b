import multiprocessing
import os
import random
import re
import resource
import shutil
import signal
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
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
    assert 0 <= arena.expected_loss() < 0.1
    arena.add("d")
    arena.retire("c")
    assert (arena.arms, arena.retired, arena.changes()) == (["a", "b", "d"], ["c"], [])
    best = pandas.DataFrame(arena.ranking()).iloc[0]
    assert best["name"] == "a" and best.low < best.borda < best.high
    assert 0.1 < arena.expected_loss() < 0.15  # "d" is untried, and may be the best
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
        Arena("arena.db", ["a", "b", "c", "d", "e"])
    with pytest.warns(UserWarning, match=r"still asks for \['b'\]"):
        Arena("arena.db", ["a", "d"])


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
    Path("tickets").touch()
    for turn in range(54):
        # However slow the disk is, some votes come between the kills.
        while Path("tickets").read_text().count("\n") < 10 * min(turn, 50):
            assert workers[turn % 4].is_alive()
            time.sleep(0.01)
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
    resource.setrlimit(resource.RLIMIT_FSIZE, (48_000, most))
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
    for name in "arena.db-journal", "arena.db-wal":
        with pytest.raises(ValueError, match="part of an arena"):
            arena.export(tmp_path / name)
    arena.vote(ticket, tie=True)
    assert votes(arena) == 1


@contextmanager
def meanwhile(*actions):
    """Repeats each action in a thread of its own."""
    stop, errors = threading.Event(), []

    def repeat(action):
        try:
            while not stop.wait(0.0005):
                action()
        except Exception as error:
            errors.append(error)

    threads = [threading.Thread(target=repeat, args=(action,)) for action in actions]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    assert not errors


def select():
    with closing(sqlite3.connect("arena.db", timeout=30)) as file:
        return file.execute("SELECT count(*) FROM events WHERE kind = 'vote'").fetchone()[0]


def read_then_serve_then_die():
    arena = Arena("arena.db", ARMS)
    serve(arena, 20)
    select()
    serve(arena, 100)
    os.kill(os.getpid(), signal.SIGKILL)


def test_a_select_in_the_same_process_loses_no_vote():
    worker = FORK.Process(target=read_then_serve_then_die)
    worker.start()
    worker.join()
    assert votes(Arena("arena.db")) == 120


def serve_among_readers():
    def query():
        # Copying drops this query's own lock, so it may see half a commit.
        with suppress(sqlite3.DatabaseError):
            select()

    with meanwhile(query, Path("arena.db").read_bytes, lambda: shutil.copy("arena.db", "copy.db")):
        serve(Arena("arena.db"), 150)


def test_reading_the_file_in_the_middle_of_calls_loses_no_vote():
    arena = Arena("arena.db", ARMS)
    workers = [FORK.Process(target=serve_among_readers, daemon=True) for _ in range(2)]
    for worker in workers:
        worker.start()
    with meanwhile(lambda: arena.backup("backup.db")):
        for worker in workers:
            worker.join(60)
    assert [worker.exitcode for worker in workers] == [0, 0]
    assert votes(arena) == select() == 300
    with closing(sqlite3.connect("arena.db")) as file:
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forking_while_a_thread_ranks_the_file():
    serve(Arena("arena.db", ARMS, seed=0), 200)

    def rank():
        advmdp.rank("arena.db")

    with meanwhile(rank, rank):
        for _ in range(30):
            child = FORK.Process(target=lambda: serve(Arena("arena.db"), 1), daemon=True)
            child.start()
            child.join(10)
            assert child.exitcode == 0


def hold_the_lock(held):
    with closing(sqlite3.connect("arena.db")) as file:
        file.execute("BEGIN EXCLUSIVE")
        held.set()
        time.sleep(60)


def test_ctrl_c_ends_a_wait_for_the_lock():
    arena, held = Arena("arena.db", ARMS), FORK.Event()
    holder = FORK.Process(target=hold_the_lock, args=(held,), daemon=True)
    holder.start()
    assert held.wait(30)
    start = time.monotonic()
    for call in arena.ask, lambda: Arena("arena.db"), lambda: advmdp.rank("arena.db"):
        timer = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            try:
                call()
            finally:
                timer.join()
    assert time.monotonic() - start < 25, "a call waited until it gave up"
    holder.kill()
    serve(arena, 1)
    assert votes(arena) == 1


def test_what_is_no_name_or_no_time_is_refused_by_its_value():
    arena = Arena(None, ["a", 7])
    for value in None, ["x", "y"], b"x", float("nan"), True:
        for call in arena.add, lambda arm: Arena(None, ["a", arm]):
            with pytest.raises(ValueError, match=re.escape(f"is {value!r}, but must be one name")):
                call(value)
    assert arena.arms == ["a", "7"]
    for value in -1, float("nan"), "soon", timedelta(days=-1):
        with pytest.raises(ValueError, match=re.escape(f"`expires_after` is {value!r}")):
            Arena(None, ARMS, expires_after=value)
    serve(Arena(None, ARMS, expires_after=float("inf")), 1)


def test_an_export_is_the_same_log_as_a_file_and_as_a_frame_and_counts_once():
    arms = ["=x", "-1", "@cf/llama"]
    arena, warm = Arena(None, arms, seed=0), Arena(None, arms)
    serve(arena, 30)
    arena.export("log.csv")
    assert warm.observe_log(pandas.read_csv("log.csv")) == []
    with pytest.warns(UserWarning, match="already counted"):
        warm.observe_log("log.csv")
    for found, expected in zip(sorted(warm.ranking()), sorted(arena.ranking()), strict=True):
        assert (found.name, found.votes) == (expected.name, expected.votes)
        assert found.borda == pytest.approx(expected.borda, abs=0.02)


@pytest.mark.filterwarnings("ignore:ignored columns")
def test_a_dated_log_is_replayed_in_order():
    winners = ["old"] * 900 + ["new"] * 100
    log = pandas.DataFrame({"winner": winners, "loser": ["new"] * 900 + ["old"] * 100})
    days = pandas.date_range("2026-01-01", periods=40).repeat(25)

    def leader(log, **options):
        arena = Arena(None, ["old", "new"])
        arena.observe_log(log.sample(frac=1, random_state=0), **options)
        return arena.ranking()[0].name

    assert leader(log) == "old"
    assert leader(log.assign(Date=days)) == leader(log.assign(sent=days), time="sent") == "new"
    with pytest.warns(UserWarning, match="isn't replayed in order"):
        assert leader(log.assign(time="noon")) == "old"


def test_the_verbs_that_steer():
    arena = Arena("arena.db", ARMS, states=["en"], seed=0)
    arena.add_state("fr")
    assert Arena("arena.db", states=["de", "en"]).states == ["de", "en", "fr"]
    arena.set_share("d", least=1)
    assert arena.shares == {"d": (1, 1)} and "d" in arena.ask("fr")[1:3]
    with pytest.raises(ValueError, match="`most` is '10%'"):
        arena.set_share("a", most="10%")

    blank = arena.ranking("en")
    start = datetime.now(UTC)
    for number, winner in enumerate("a" * 100 + "b" * 60):
        arena.observe(*("ab", "ba")[number % 2], winner, state="en", voter=17)
    (change,) = arena.changes()
    assert (change.arm, change.other, change.after) == ("a", "b", 0) and change.before > 0.8
    found = arena.compare("b", "a", "en")
    assert 0.5 < found.low < found.probability <= found.high and found.chance_better > 0.99

    assert arena.retract(until=start) == 0 and arena.retract(voter=17, since=start) == 160
    assert (arena.ranking("en"), arena.changes()) == (blank, [])
    assert arena.reinstate(voter="17") == 160 and arena.changes() == [change]
    with pytest.raises(ValueError, match="no time zone"):
        arena.retract(since=datetime(2026, 1, 1))
