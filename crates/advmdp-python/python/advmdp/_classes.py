"""What an experiment needs to know of a user's class: its options, and a mark of its code."""

import hashlib
import inspect
from types import CodeType


def keys(cls: type) -> list[tuple[str, bool]]:
    """The parameters of `__init__` after the first two, and whether each is text."""
    options = list(inspect.signature(cls).parameters.values())[2:]
    return [
        (option.name, isinstance(option.default, str))
        for option in options
        if option.kind in (option.POSITIONAL_OR_KEYWORD, option.KEYWORD_ONLY)
    ]


def _content(value: object) -> object:
    """`value` without its addresses, file names and line numbers."""
    if isinstance(value, staticmethod | classmethod):
        return _content(value.__func__)
    if isinstance(value, property):
        return _content(value.fget)
    if inspect.isfunction(value):
        value = inspect.unwrap(value)
        parts = ("__code__", "__defaults__", "__kwdefaults__")
        return [_content(getattr(value, part, None)) for part in parts]
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, _content(value.co_consts)
    if isinstance(value, dict):
        return _content(list(value.items()))
    if isinstance(value, tuple | list):
        return [_content(item) for item in value]
    if isinstance(value, frozenset):
        return sorted(repr(_content(item)) for item in value)
    return value if isinstance(value, str | bytes | int | float | None) else None


def fingerprint(cls: type) -> str:
    """A hash of the methods and constants of `cls` and of the user's other classes above it.

    It is of the code that was loaded, so it works in a notebook, and ignores comments and layout.
    """
    members = [
        (name, _content(value))
        for base in cls.__mro__
        if base.__module__.partition(".")[0] not in ("advmdp", "builtins")
        for name, value in sorted(vars(base).items())
        # A list or a dict of the class may be a tally that its runs fill.
        if not isinstance(value, list | dict) and (callable(value) or not name.startswith("__"))
    ]
    return hashlib.sha256(repr(members).encode()).hexdigest()
