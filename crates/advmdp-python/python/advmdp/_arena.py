"""A live comparison service's choices and votes, in one file."""

import numbers
import os
import reprlib
import weakref
from collections.abc import Iterable, Sequence, Sized
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple, Self

from ._native import Arena as _NativeArena
from ._source import reading, source, votes
from ._values import Location, Name, flag, names, warn, whole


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
    """The arm that has moved against the rest."""
    other: str | None
    """The arm that may have moved the other way instead, while the arena can't tell."""
    before: float
    """The share of the `votes` that `arm` would have won before the change."""
    after: float
    """The share that it did win."""
    votes: int
    """The number of its votes that revealed the change."""
    is_common: bool
    """Whether the change is common to all segments, and not only in `state`."""


class Comparison(NamedTuple):
    """How one arm of an arena does against another."""

    probability: float
    """The chance that it wins their duel, with a tie as half, on a side drawn at random."""
    low: float
    """With `high`, the 95% interval of `probability`."""
    high: float
    chance_better: float
    """How sure the arena is that `probability` is over a half."""


class Share(NamedTuple):
    """Bounds on the chance that an ask shows an arm."""

    least: float
    most: float


_OPEN: "set[weakref.ref[Arena]]" = set()
"""This process's arenas."""


def _after_fork_in_child() -> None:
    """An idle child would otherwise keep the lock of a parent that died in a call."""
    _NativeArena.after_fork(True)
    for reference in _OPEN.copy():
        arena = reference()
        if arena is not None and arena._native is not None:
            arena._native.disconnect()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_NativeArena.before_fork,
        after_in_parent=lambda: _NativeArena.after_fork(False),
        after_in_child=_after_fork_in_child,
    )


def _name(key: str, value: object) -> str:
    """One name. An arm is for ever, so `None` or a list must not become one by being printed."""
    is_missing = value is None or (isinstance(value, float) and value != value)
    if is_missing or (isinstance(value, Iterable | bool) and not isinstance(value, str)):
        raise ValueError(f"`{key}` is {reprlib.repr(value)}, but must be one name")
    return str(value)


def _name_or_none(key: str, value: object) -> str | None:
    return None if value is None else _name(key, value)


def _names(key: str, values: Iterable[Name]) -> list[str]:
    if isinstance(values, Iterable) and not isinstance(values, Sized):
        values = list(values)
    listed = names(key, values)
    for place, value in enumerate(values):
        _name(f"{key}[{place}]", value)
    return listed


def _lifetime(value: float | timedelta) -> timedelta:
    seconds: Any = value.total_seconds() if isinstance(value, timedelta) else value
    if not isinstance(seconds, numbers.Real) or not float(seconds) >= 0:
        raise ValueError(
            f"`expires_after` is {value!r}, but must be a timedelta or seconds, and at least 0"
        )
    thirty_thousand_years = 1e12
    return timedelta(seconds=min(float(seconds), thirty_thousand_years))


def _chance(key: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise ValueError(f"`{key}` is {value!r}, but must be a number from 0 to 1")
    return float(value)


def _since_1970(key: str, time: object) -> timedelta | None:
    if time is None:
        return None
    if not isinstance(time, datetime):
        raise ValueError(f"`{key}` is {time!r}, but must be a datetime")
    if time.tzinfo is None:
        raise ValueError(
            f"`{key}` is {time}, which has no time zone; `.astimezone()` gives it the local one"
        )
    return max(time - datetime(1970, 1, 1, tzinfo=UTC), timedelta(0))


def _votes(voter: Name | None, since: datetime | None, until: datetime | None) -> dict[str, Any]:
    return {
        "voter": _name_or_none("voter", voter),
        "since": _since_1970("since", since),
        "until": _since_1970("until", until),
    }


def _row(row: Sequence[Any]) -> tuple[str, str, str, str | None, float]:
    if len(row) != 5:
        raise ValueError(
            f"a row of `transitions` is {row!r}, "
            "but must be (state, left, right, next_state, probability)"
        )
    state, left, right, after, probability = row
    return (
        _name("state", state),
        _name("left", left),
        _name("right", right),
        _name_or_none("next_state", after),
        float(probability),
    )


def duel_table(transitions: Any) -> object:
    """A preference MDP table, from a path, a data frame or rows, as the native half takes it."""
    if isinstance(transitions, str | os.PathLike):
        return str(transitions), Path(transitions).read_bytes()
    if hasattr(transitions, "columns"):
        return "the data frame", source(transitions)
    return [_row(tuple(row)) for row in transitions]


def _flow(transitions: Any, horizon: int | None, ended_loss: float | None) -> object:
    if transitions is None:
        if horizon is not None or ended_loss is not None:
            raise ValueError("`horizon` and `ended_loss` are for an arena with `transitions`")
        return None
    return duel_table(transitions), whole("horizon", horizon, 1), ended_loss


def _winner(winner: Name | None, tie: bool) -> str | None:
    if flag("tie", tie) == (winner is not None):
        raise ValueError("a vote needs either a `winner` or `tie=True`")
    return _name_or_none("winner", winner)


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
        seed: int | None = None,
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
            seed: Makes a new arena's choices repeatable. Whoever knows it can foresee which arm is
                on which side, so by default it is random.
            states: Named segments, or with `transitions` the states that the flow can start in.
                Segments that the arena lacks are added.
            pool: `True` if all states share their votes, or the groups of states that do.
            transitions: A flow: a preference MDP table, as a path, a data frame or rows of
                `(state, left, right, next_state, probability)`. `*` is any arm, and a next state
                of `None` is the end. It starts in the first row's state, unless `states` say.
            horizon: The steps of that flow.
            ended_loss: What each step after an early end loses. An average duel loses 0.5.
            same_arm: Whether an ask may have one arm on both sides, to be shown alone.
            expires_after: How long this object's tickets can be voted on; a number is seconds.
        """
        groups = () if isinstance(pool, bool) else pool
        first = _names("arms", arms)
        given = {
            "arms": first,
            "seed": None if seed is None else whole("seed", seed),
            "states": _names("states", states),
            "groups": None if pool is True else [_names("pool", group) for group in groups],
            "flow": _flow(transitions, horizon, ended_loss),
            "same_arm": flag("same_arm", same_arm),
            "expires_after": _lifetime(expires_after),
        }
        self._native: _NativeArena | None = _NativeArena(path, given)
        _OPEN.add(weakref.ref(self, _OPEN.discard))
        new, unlisted = self._native.differences(first) if first else ([], [])
        if new:
            warn([f"the arena was made without {new}; `add` brings an arm in"])
        if unlisted:
            warn([f"the arena still asks for {unlisted}, not in `arms`; `retire` takes an arm out"])

    def _open(self) -> _NativeArena:
        native = self._native
        if native is None:
            raise ValueError("the arena is closed")
        return native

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
        arms = None if available is None else _names("available", available)
        at = None if step is None else whole("step", step)
        return Ask(*self._open().ask(_name_or_none("state", state), at, arms))

    def vote(
        self,
        ticket: str,
        winner: Name | None = None,
        *,
        tie: bool = False,
        voter: Name | None = None,
    ) -> None:
        """Counts the vote for an ask. It may come late, from any process, or never.

        One `voter` among many has a bounded say, and its votes can be retracted.

        Raises:
            TicketError: As `UnknownTicket`, `ExpiredTicket` or `AlreadyVoted`.
            KeyError: If `winner` is not one of the two arms.
        """
        who = _name_or_none("voter", voter)
        self._open().vote(str(ticket), _winner(winner, tie), bool(tie), who)

    def observe(
        self,
        left: Name,
        right: Name,
        winner: Name | None = None,
        *,
        tie: bool = False,
        state: Name | None = None,
        voter: Name | None = None,
    ) -> None:
        """Counts a vote that wasn't asked for."""
        arms = [_name("left", left), _name("right", right)]
        where = _name_or_none("state", state)
        who = _name_or_none("voter", voter)
        self._open().observe(where, arms, _winner(winner, tie), bool(tie), who)

    def observe_log(self, log: Any, *, state: Name | None = None, **options: object) -> list[str]:
        """Counts all the votes of a log, for a warm start. The same log counts only once.

        `log` is a path or a data frame, and `options` say how to read it, as they do for a world.
        A log with a column such as `time` or `date`, or one that `time` names, is replayed in
        order: votes from before a change in it count for less, or nothing.
        Its arms that are new to the arena join as retired ones, and their names are returned.
        `by` names the column that has each row's segment. Rows with none count in `state`.
        The log's voters and dates are kept, for `retract` and `export`.
        """
        retired, notes = self._open().observe_log(
            votes(log), _name_or_none("state", state), reading(options)
        )
        # Pairs that never met are not taken as even here.
        idle = ("count as even", "the log runs from")
        warn(note for note in notes if not any(words in note for words in idle))
        return retired

    def add(self, arm: Name) -> None:
        """Adds an arm, or brings back a retired one with what was learned of it."""
        self._open().add(_name("arm", arm))

    def retire(self, arm: Name) -> None:
        """Takes an arm out of the asks and the ranking. Its votes still help to compare others."""
        self._open().retire(_name("arm", arm))

    def add_state(self, state: Name) -> None:
        """Adds a segment, which starts from what the others have in common."""
        self._open().add_state(_name("state", state))

    def set_share(self, arm: Name, *, least: float = 0.0, most: float = 1.0) -> None:
        """Bounds the chance that an ask shows `arm`, in place of its earlier bounds.

        Raises:
            ValueError: If the shares can't all hold. An ask shows two arms, so they add up to 2.
        """
        self._open().set_share(_name("arm", arm), _chance("least", least), _chance("most", most))

    def retract(
        self,
        *,
        voter: Name | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> int:
        """Takes back the votes so far that meet all these conditions, and returns how many.

        The arena is then as if they had never come. `reinstate` undoes it.
        """
        return self._open().retract(_votes(voter, since, until))

    def reinstate(
        self,
        *,
        voter: Name | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> int:
        """Lets the retracted votes that meet these conditions count again, and returns how many."""
        return self._open().reinstate(_votes(voter, since, until))

    @property
    def states(self) -> list[str]:
        """The states, sorted by name."""
        return self._open().states()

    @property
    def shares(self) -> dict[str, Share]:
        """The bounds that `set_share` has given."""
        return {arm: Share(least, most) for arm, least, most in self._open().shares()}

    @property
    def arms(self) -> list[str]:
        """The arms that aren't retired."""
        return self._open().arms()

    @property
    def retired(self) -> list[str]:
        """The arms that are."""
        return self._open().retired()

    def ranking(self, state: Name | None = None) -> list[Standing]:
        """How the arms stand now, best first. `pandas.DataFrame` takes the list."""
        return [Standing(*arm) for arm in self._open().ranking(_name_or_none("state", state))[0]]

    def expected_loss(self, state: Name | None = None) -> float:
        """What committing to the leader now is expected to lose, in Borda score."""
        return self._open().ranking(_name_or_none("state", state))[1]

    def compare(self, arm: Name, other: Name, state: Name | None = None) -> Comparison:
        """How `arm` does against `other` now. Either may be retired."""
        where = _name_or_none("state", state)
        return Comparison(*self._open().compare(_name("arm", arm), _name("other", other), where))

    def changes(self) -> list[Change]:
        """The changes of preferences that it has noticed, up to the latest 1,000, oldest first."""
        return [Change(**change) for change in self._open().changes()]

    def export(self, path: Location) -> None:
        """Writes every ask and vote as a CSV log, with each ask's ticket and probability."""
        self._open().export(path)

    def backup(self, path: Location) -> None:
        """Writes a copy of the whole arena, also while it is in use.

        It replaces an earlier backup of this arena, and no other file.
        """
        self._open().backup(path)

    def close(self) -> None:
        """Lets go of the file. Nothing is lost if this is never called."""
        self._native = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
