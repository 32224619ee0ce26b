"""A live comparison service's choices and votes, in one file."""

import os
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple, Self

from . import _native
from ._source import reading, source
from ._values import Location, Name, flag, name_or_none, names, warn, whole


class Ask(NamedTuple):
    """Two arms to show."""

    ticket: str
    """What `Arena.vote` needs. It can't be guessed, so it can be handed to the voter."""
    left: str
    right: str
    probability: float
    """The chance that these two were chosen, on these sides."""


class Standing(NamedTuple):
    """How one arm of an arena stands."""

    name: str
    borda: float
    """Its chance of beating a randomly drawn arm that isn't retired, itself included."""
    low: float
    """With `high`, the 95% interval of `borda`."""
    high: float
    chance_best: float
    votes: float
    """The votes that it has had against other arms, those before a change included."""


class Change(NamedTuple):
    """A change of preferences that an arena has noticed."""

    time: datetime
    state: str
    arm: str
    """The arm whose results had moved most. Of two that mostly meet, it can be either."""


class _Calls:
    """Holds a fork back until no thread is inside an arena. The child would inherit its locks."""

    def __init__(self) -> None:
        self.locks: weakref.WeakSet[Any] = weakref.WeakSet()
        self.joining = threading.RLock()
        self.held: list[Any] = []

    def pause(self) -> None:
        self.joining.acquire()
        self.held = list(self.locks)
        for lock in self.held:
            lock.acquire()

    def resume(self) -> None:
        while self.held:
            self.held.pop().release()
        self.joining.release()


_CALLS = _Calls()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_CALLS.pause, after_in_parent=_CALLS.resume, after_in_child=_CALLS.resume
    )


def _flow(transitions: Any, horizon: int | None, ended_loss: float | None) -> object:
    if transitions is None:
        if horizon is not None or ended_loss is not None:
            raise ValueError("`horizon` and `ended_loss` are for an arena with `transitions`")
        return None
    table: object
    if isinstance(transitions, str | os.PathLike):
        table = (str(transitions), Path(transitions).read_bytes())
    elif hasattr(transitions, "columns"):
        table = ("the data frame", source(transitions))
    else:
        table = [
            (str(state), str(left), str(right), name_or_none(after), float(probability))
            for state, left, right, after, probability in transitions
        ]
    return table, whole("horizon", horizon, 1), ended_loss


def _winner(winner: Name | None, tie: bool) -> str | None:
    if flag("tie", tie) == (winner is not None):
        raise ValueError("a vote needs either a `winner` or `tie=True`")
    return name_or_none(winner)


class Arena:
    """Chooses pairs to show, and learns from the votes.

    Threads can share one, and processes on one machine can share its file, also after `fork`.
    A call that has returned is on the disk, and one that raises has changed nothing.
    """

    def __init__(
        self,
        path: Location | None,
        arms: Iterable[Name] = (),
        *,
        seed: int = 0,
        states: Iterable[Name] = (),
        pool: bool | Iterable[Iterable[Name]] = False,
        transitions: Location | Iterable[Sequence[Any]] | None = None,
        horizon: int | None = None,
        ended_loss: float | None = None,
        same_arm: bool = False,
        expires_after: float | timedelta = timedelta(days=7),
    ) -> None:
        """Opens the arena at `path`, or makes it. With `None` it is kept in memory.

        Args:
            arms: The arms that a new arena starts with. Later, use `add` and `retire`.
            seed: The seed of a new arena's choices.
            states: Named segments, or with `transitions` the states that the flow can start in.
            pool: `True` if all states share their votes, or the groups of states that do.
            transitions: A flow: a preference MDP table, as a path, a data frame or rows of
                `(state, left, right, next_state, probability)`. `*` is any arm, and a next state
                of `None` is the end. It starts in the first row's state, unless `states` say.
            horizon: The steps of that flow.
            ended_loss: What each step after an early end loses. An average duel loses 0.5.
            same_arm: Whether an ask may have one arm on both sides, to be shown alone.
            expires_after: How long this object's tickets can be voted on; a number is seconds.
        """
        if not isinstance(expires_after, timedelta):
            expires_after = timedelta(seconds=expires_after)
        groups = () if isinstance(pool, bool) else pool
        first = names("arms", arms)
        given = {
            "arms": first,
            "seed": whole("seed", seed),
            "states": names("states", states),
            "groups": None if pool is True else [names("pool", group) for group in groups],
            "flow": _flow(transitions, horizon, ended_loss),
            "same_arm": flag("same_arm", same_arm),
            "expires_after": expires_after,
        }
        self._lock = threading.RLock()
        with _CALLS.joining:
            _CALLS.locks.add(self._lock)
            self._native: _native.Arena | None = _native.Arena(path, given)
            new = self._native.strangers(first)
        if new:
            warn([f"the arena was made without {new}; `add` brings an arm in"])

    @contextmanager
    def _call(self) -> Iterator[_native.Arena]:
        with self._lock:
            if self._native is None:
                raise ValueError("the arena is closed")
            yield self._native

    def ask(
        self,
        state: Name | None = None,
        *,
        available: Iterable[Name] | None = None,
        step: int | None = None,
    ) -> Ask:
        """Chooses two arms to show in `state`, from those that are `available` just now.

        In a flow, `step` counts from 0, and is by default the first that the state can be at.
        """
        arms = None if available is None else names("available", available)
        at = None if step is None else whole("step", step)
        with self._call() as native:
            return Ask(*native.ask(name_or_none(state), at, arms))

    def vote(self, ticket: str, winner: Name | None = None, *, tie: bool = False) -> None:
        """Counts the vote for an ask. It may come late, from any process, or never.

        Raises:
            TicketError: As `UnknownTicket`, `ExpiredTicket` or `AlreadyVoted`.
            KeyError: If `winner` is not one of the two arms.
        """
        with self._call() as native:
            native.vote(str(ticket), _winner(winner, tie), bool(tie))

    def observe(
        self,
        left: Name,
        right: Name,
        winner: Name | None = None,
        *,
        tie: bool = False,
        state: Name | None = None,
    ) -> None:
        """Counts a vote that wasn't asked for."""
        arms = [str(left), str(right)]
        with self._call() as native:
            native.observe(name_or_none(state), arms, _winner(winner, tie), bool(tie))

    def observe_log(self, log: Any, *, state: Name | None = None, **options: object) -> list[str]:
        """Counts all the votes of a log, for a warm start. Each call counts them again.

        `log` is a path or a data frame, and `options` say how to read it, as they do for a world.
        Its votes all weigh alike, whatever their order, so leave out any from before a change.
        Its arms that are new to the arena join as retired ones, and their names are returned.
        Rows with no state of their own count in `state`.
        """
        with self._call() as native:
            retired, notes = native.observe_log(source(log), name_or_none(state), reading(options))
        # Pairs that never met are not taken as even here.
        warn(note for note in notes if "count as even" not in note)
        return retired

    def add(self, arm: Name) -> None:
        """Adds an arm, or brings back a retired one with what was learned of it."""
        with self._call() as native:
            native.add(str(arm))

    def retire(self, arm: Name) -> None:
        """Takes an arm out of the asks and the ranking. Its votes still help to compare others."""
        with self._call() as native:
            native.retire(str(arm))

    @property
    def arms(self) -> list[str]:
        """The arms that aren't retired."""
        with self._call() as native:
            return native.arms()

    @property
    def retired(self) -> list[str]:
        """The arms that are."""
        with self._call() as native:
            return native.retired()

    def ranking(self, state: Name | None = None) -> list[Standing]:
        """How the arms stand now, best first. `pandas.DataFrame` takes the list."""
        with self._call() as native:
            return [Standing(*arm) for arm in native.ranking(name_or_none(state))[0]]

    def expected_loss(self, state: Name | None = None) -> float:
        """What committing to the leader now is expected to lose, in Borda score."""
        with self._call() as native:
            return native.ranking(name_or_none(state))[1]

    def changes(self) -> list[Change]:
        """The changes of preferences that it has noticed, up to the latest 1,000, oldest first."""
        with self._call() as native:
            return [Change(*change) for change in native.changes()]

    def export(self, path: Location) -> None:
        """Writes every ask and vote as a CSV log, with the probability of each ask."""
        with self._call() as native:
            native.export(path)

    def close(self) -> None:
        """Lets go of the file. Nothing is lost if this is never called."""
        with self._lock:
            self._native = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
