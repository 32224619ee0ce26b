"""Files and data frames of preferences, and the options for reading them."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import floats
from ._values import Floats, Location, Scalar, scalar

COMMENT = re.compile(r'^[" \t]*#', re.MULTILINE)
"""A line that a file's reader may skip. A data frame has no comments, so its rows get numbers."""


def _matrices(chances: Floats) -> str:
    """One matrix, or one for each state. Arms and states are named by their numbers."""
    if chances.ndim not in (2, 3) or chances.shape[-1] != chances.shape[-2]:
        raise ValueError(f"the preferences have the shape {chances.shape}, not (K, K) or (S, K, K)")
    if chances.ndim == 2:
        return "\n".join(",".join(map(str, row)) for row in chances.tolist())
    rows = (f"{s},{i},{j},{float(chance)}" for (s, i, j), chance in np.ndenumerate(chances))
    return "\n".join(["state,left,right,probability", *rows])


def source(log: Any) -> Location | bytes:
    """A path, or as text a data frame of pandas or Polars, a list of records, or probabilities."""
    if isinstance(log, str | os.PathLike):
        return log
    if isinstance(log, list) and log and isinstance(log[0], dict):
        return json.dumps(log, default=str).encode()
    if isinstance(log, np.ndarray | list):
        return _matrices(floats("preferences", log)).encode()
    if hasattr(log, "write_csv"):
        text = str(log.write_csv())
        return (log.with_row_index("").write_csv() if COMMENT.search(text) else text).encode()
    if hasattr(log, "to_csv"):
        # A square with the arms as its index needs that index. A log's row numbers are noise.
        is_square = list(log.index) == list(log.columns) if len(log) == len(log.columns) else False
        text = str(log.to_csv(index=is_square or any(log.index.names)))
        if COMMENT.search(text) and not is_square:
            text = log.reset_index(drop=not any(log.index.names)).to_csv()
        return text.encode()
    raise TypeError(f"expected a path, a data frame or an array, and got {type(log).__name__}")


def reading(options: Mapping[str, object]) -> dict[str, Scalar]:
    """The keys of a world that say how to read it. A list of columns or words is one value."""
    return {key: _value(key, value) for key, value in options.items() if value is not None}


def _value(key: str, value: object) -> Scalar:
    if isinstance(value, bool):
        return str(value).lower()
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else scalar(key, value)
