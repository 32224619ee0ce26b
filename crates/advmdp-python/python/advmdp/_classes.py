"""What an experiment needs to know of a user's class: its options, and a mark of its code."""

import contextlib
import dis
import hashlib
import inspect
import weakref
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._values import Scalar

Seen = dict[int, tuple[object, object]]
"""Lists, dicts, sets and arrays by their ids, each with the content that it had at first."""

_SEEN: weakref.WeakKeyDictionary[type, Seen] = weakref.WeakKeyDictionary()


def keys(cls: type) -> list[tuple[str, bool]]:
    """The parameters of `__init__` after the first two, and whether each is text."""
    options = list(inspect.signature(cls).parameters.values())[2:]
    return [
        (option.name, isinstance(option.default, str))
        for option in options
        if option.kind in (option.POSITIONAL_OR_KEYWORD, option.KEYWORD_ONLY)
    ]


def flags(cls: type) -> list[str]:
    """The parameters of `__init__` whose default is True or False."""
    options = inspect.signature(cls).parameters.values()
    return [option.name for option in options if isinstance(option.default, bool)]


def arguments(options: dict[str, Scalar], flags: list[str]) -> dict[str, Scalar]:
    """`options`, with the 0 or 1 of each of the `flags` as False or True."""
    return options | {key: bool(options[key]) for key in flags if options.get(key) in (0, 1)}


def _closure(function: FunctionType) -> list[object]:
    """The variables that `function` reads from around its definition, and doesn't assign."""
    assigned = {it.argval for it in dis.get_instructions(function) if it.opname == "STORE_DEREF"}
    values = []
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # It has no value yet.
            if name not in assigned and not callable(cell.cell_contents):
                values.append(cell.cell_contents)
    return values


def _content(value: object, seen: Seen) -> object:
    """`value` without its addresses, file names and line numbers."""
    if isinstance(value, list | dict | set | np.ndarray):
        # It may be a tally that the runs fill, which must not make the class look changed.
        if id(value) not in seen:
            seen[id(value)] = value, None
            seen[id(value)] = value, _content(_frozen(value), seen)
        return seen[id(value)][1]
    if isinstance(value, staticmethod | classmethod):
        return _content(value.__func__, seen)
    if isinstance(value, property):
        return _content(value.fget, seen)
    if inspect.isfunction(value) and inspect.isfunction(own := inspect.unwrap(value)):
        keywords = (own.__kwdefaults__ or {}).items()
        return _content((own.__code__, own.__defaults__, *keywords, *_closure(own)), seen)
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, _content(value.co_consts, seen)
    if isinstance(value, tuple):
        return [_content(item, seen) for item in value]
    if isinstance(value, frozenset):
        return sorted(repr(_content(item, seen)) for item in value)
    plain = value.item() if isinstance(value, np.generic) else value
    return plain if isinstance(plain, str | bytes | int | float | None) else None


def _frozen(value: list[Any] | dict[Any, Any] | set[Any] | NDArray[Any]) -> object:
    if isinstance(value, np.ndarray):
        is_plain = not value.dtype.hasobject
        return value.shape, hashlib.sha256(value.tobytes()).digest() if is_plain else (*value.flat,)
    if isinstance(value, set):
        return frozenset(value)
    return tuple(value.items() if isinstance(value, dict) else value)


def fingerprint(cls: type) -> str:
    """A hash of the methods and constants of `cls` and of the user's other classes above it.

    It is of the code that was loaded, so it works in a notebook, and ignores comments and layout.
    """
    seen = _SEEN.setdefault(cls, {})
    members = [
        (name, _content(value, seen))
        for base in cls.__mro__
        if base.__module__.partition(".")[0] not in ("advmdp", "builtins")
        for name, value in sorted(vars(base).items())
        if callable(value) or not name.startswith("__")
    ]
    return hashlib.sha256(repr(members).encode()).hexdigest()
