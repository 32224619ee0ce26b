"""The rows of a table, from NumPy arrays, SciPy matrices or Gymnasium's `P`."""

from typing import Any, NamedTuple

import numpy as np

from ._values import Floats, Integers

END = -1
"""The next state of a row that ends the episode."""


MOST_ENTRIES = 2**26
"""The most transitions that a model may have."""


class Rows(NamedTuple):
    """One entry a row in each."""

    state: Integers
    action: Integers
    next_state: Integers
    probability: Floats
    payoff: Floats


def _is_sparse(value: object) -> bool:
    return hasattr(value, "tocoo")


def floats(key: str, value: Any) -> Floats:
    if np.ma.is_masked(value):
        raise ValueError(f"`{key}` has masked entries; say what they are, with `filled`")
    try:
        array = np.asarray(value.toarray() if _is_sparse(value) else value)
        return array.astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError) as cause:
        raise ValueError(f"`{key}` must be an array of real numbers: {cause}") from None


def _depth(value: Any) -> int:
    """The number of axes, where lists may be ragged and a sparse matrix counts as three."""
    if isinstance(value, list | tuple):
        return 1 + (_depth(value[0]) if value else 0)
    return 3 if _is_sparse(value) else np.ndim(value)


def _payoffs(key: str, value: Any) -> Floats:
    payoffs = floats(key, value)
    if payoffs.ndim != 2 or payoffs.size == 0:
        raise ValueError(
            f"`{key}` has the shape {payoffs.shape}, but must be (states, actions), "
            "or one such array for each step"
        )
    for state, action in np.argwhere(~np.isfinite(payoffs))[:1]:
        raise ValueError(f"`{key}[{state}, {action}]` is {payoffs[state, action]}, not finite")
    return payoffs


def _rows(key: str, transitions: Any, payoffs: Floats, targets: int) -> Rows:
    """The rows of one step, whose next step has `targets` states."""
    states, actions = payoffs.shape
    is_sparse = _is_sparse(transitions)
    is_large = isinstance(transitions, np.ndarray) and transitions.size > MOST_ENTRIES
    if is_large and np.count_nonzero(transitions) > MOST_ENTRIES:
        raise ValueError(f"`{key}` has too many entries that aren't 0: the limit is {MOST_ENTRIES}")
    matrix: Any = transitions.tocoo() if is_sparse else floats(key, transitions)
    shape = (states * actions, targets) if is_sparse else (states, actions, targets)
    if matrix.shape != shape:
        raise ValueError(
            f"`{key}` has the shape {matrix.shape}, but must be {shape}: "
            f"{states} states {'×' if is_sparse else 'by'} {actions} actions, by {targets} next states"
        )
    if is_sparse:
        pair, next_state, probability = matrix.row, matrix.col, floats(key, matrix.data)
    else:
        state, action, next_state = np.nonzero(matrix)
        pair, probability = state * actions + action, matrix[state, action, next_state]
    # A pair with no rows would not exist. With a row of 0, it is refused for its sum.
    empty = np.flatnonzero(np.bincount(pair, minlength=states * actions) == 0)
    state, action = np.divmod(np.concatenate([pair, empty], dtype=np.int64), actions)
    next_state = np.concatenate([next_state, np.zeros_like(empty)], dtype=np.int64)
    probability = np.concatenate([probability, np.zeros(len(empty))])
    return Rows(state, action, next_state, probability, payoffs[state, action])


def _last_rows(payoffs: Floats) -> Rows:
    state, action = np.divmod(np.arange(payoffs.size, dtype=np.int64), payoffs.shape[1])
    return Rows(state, action, np.full_like(state, END), np.ones(len(state)), payoffs.ravel())


def _is_by_next_state(transitions: Any, payoffs: Any, horizon: int) -> bool:
    """Whether `payoffs` are (S, A, S), and can't be (H, S, A)."""
    states, actions, targets = len(payoffs), len(payoffs[0]), len(payoffs[0][0])
    shape = (states * actions, states) if _is_sparse(transitions) else (states, actions, states)
    return states == targets and np.shape(transitions) == shape and not states == actions == horizon


def from_arrays(
    transitions: Any, key: str, payoffs: Any, horizon: int
) -> tuple[Rows, list[int] | None]:
    """The rows, and if the steps differ, each one's width. States then count through all steps."""
    moves_vary = _depth(transitions) == 4 or (isinstance(transitions, list) and not transitions)
    payoffs_vary = _depth(payoffs) == 3 and not _is_sparse(payoffs)
    if payoffs_vary and not moves_vary and _is_by_next_state(transitions, payoffs, horizon):
        by_next = floats(key, payoffs)
        if not np.isfinite(by_next).all():
            raise ValueError(
                f"`{key}{np.argwhere(~np.isfinite(by_next))[0].tolist()}` is not finite"
            )
        rows = _rows("transitions", transitions, by_next[:, :, 0], len(by_next))
        return rows._replace(payoff=by_next[rows.state, rows.action, rows.next_state]), None
    if not moves_vary and not payoffs_vary:
        table = _payoffs(key, payoffs)
        return _rows("transitions", transitions, table, len(table)), None
    if payoffs_vary and len(payoffs) != horizon:
        raise ValueError(f"`{key}` has {len(payoffs)} steps, but the horizon is {horizon}")
    if moves_vary and len(transitions) not in (horizon - 1, horizon):
        raise ValueError(
            f"`transitions` has {len(transitions)} steps, but must have {horizon - 1} or {horizon}"
        )
    tables = [
        _payoffs(f"{key}[{step}]", payoffs[step]) if payoffs_vary else _payoffs(key, payoffs)
        for step in range(horizon)
    ]
    layers, first = [], 0
    for step, table in enumerate(tables):
        if step == horizon - 1:
            rows = _last_rows(table)
        else:
            place = f"transitions[{step}]" if moves_vary else "transitions"
            moves = transitions[step] if moves_vary else transitions
            rows = _rows(place, moves, table, len(tables[step + 1]))
            rows = rows._replace(next_state=rows.next_state + first + len(table))
        layers.append(rows._replace(state=rows.state + first))
        first += len(table)
    return Rows(*map(np.concatenate, zip(*layers, strict=True))), [len(table) for table in tables]
