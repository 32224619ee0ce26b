"""Files and data frames of preferences, and the options for reading them."""

import os
from collections.abc import Mapping
from typing import Any

from ._values import Location, Scalar, scalar


def source(log: Any) -> Location | bytes:
    """A path, or a data frame of pandas or Polars as CSV."""
    if isinstance(log, str | os.PathLike):
        return log
    if hasattr(log, "write_csv"):
        return str(log.write_csv()).encode()
    if hasattr(log, "to_csv"):
        # A square with the arms as its index needs that index. A log's row numbers are noise.
        is_square = list(log.index) == list(log.columns) if len(log) == len(log.columns) else False
        return str(log.to_csv(index=is_square or any(log.index.names))).encode()
    raise TypeError(f"expected a path or a data frame, and got {type(log).__name__}")


def reading(options: Mapping[str, object]) -> dict[str, Scalar]:
    """The keys of a world that say how to read it. A list of columns or words is one value."""
    return {key: _value(key, value) for key, value in options.items() if value is not None}


def _value(key: str, value: object) -> Scalar:
    if isinstance(value, bool):
        return str(value).lower()
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else scalar(key, value)
