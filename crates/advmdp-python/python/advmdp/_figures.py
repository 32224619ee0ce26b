"""Results as a flat table, as LaTeX, and as a Matplotlib plot."""

import importlib
import math
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._summary import Score, Summary
from ._values import Floats

# Okabe and Ito's colours, as in the report.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
DASHES = ["-", "--", ":", "-."]
ESCAPES = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
}


def _swept(summaries: list[Summary]) -> list[str]:
    return sorted({key for summary in summaries for key in summary.swept})


def _is_current(summary: Summary) -> bool:
    return summary.revisions == [_native.REVISION]


def _caveats(summary: Summary) -> list[str]:
    """What a figure's reader must know of how `summary` was made."""
    caveats = [] if summary.exact else ["sampled"]
    if not _is_current(summary):
        noun = "revision" if len(summary.revisions) == 1 else "revisions"
        caveats.append(f"{noun} {' and '.join(map(str, summary.revisions))}")
    return caveats


def table(summaries: list[Summary], score: Score) -> list[dict[str, Any]]:
    own = ("mean", "low", "high", "median")
    swept = _swept(summaries)
    shows_revisions = not all(map(_is_current, summaries))
    records = []
    for summary in summaries:
        interval, _ = _native.paired(summary.scores(score)[:, -1].tolist())
        records.append(
            {"learner": summary.name}
            | {
                key + "_" * (key in (*own, "exact", "revisions")): summary.swept.get(key)
                for key in swept
            }
            | dict(zip(own, (*interval, summary.quantile(0.5, score)), strict=True))
            | {"exact": summary.exact}
            | ({"revisions": summary.revisions} if shows_revisions else {})
        )
    return records


def _figure(mean: float, high: float | None) -> str:
    """Three digits of the mean, and half its interval to the same place."""
    decimals = min(6, max(0, 2 - math.floor(math.log10(abs(mean))))) if mean else 0
    spread = "" if high is None else rf" \pm {high - mean:,.{decimals}f}"
    return f"${mean:,.{decimals}f}{spread}$".replace(",", "{,}")


def latex(summaries: list[Summary], score: Score) -> str:
    def line(texts: list[object], last: str) -> str:
        cells = ("".join(ESCAPES.get(mark, mark) for mark in str(text)) for text in texts)
        return " & ".join([*cells, last]) + r" \\"

    swept = _swept(summaries)
    rows = [
        line(
            [summary.name, *(summary.swept.get(key, "") for key in swept)],
            _figure(row["mean"], row["high"]) + "".join(f" ({it})" for it in _caveats(summary)),
        )
        for summary, row in zip(summaries, table(summaries, score), strict=True)
    ]
    header = line(["learner", *swept], score.replace("_", " "))
    opening = rf"\begin{{tabular}}{{l{'r' * len(swept)}r}}"
    return "\n".join(
        [opening, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""]
    )


def swept_number(summaries: list[Summary], wanted: str | None) -> str | None:
    """The key to plot final scores against: `wanted`, or else a number that all `summaries` sweep."""
    numbers = [
        key
        for key in _swept(summaries)
        if not any(isinstance(summary.swept.get(key), str) for summary in summaries)
    ]
    if wanted is None:
        shared = [key for key in numbers if all(key in summary.swept for summary in summaries)]
        return "episodes" if "episodes" in shared else next(iter(shared), None)
    if wanted not in numbers:
        raise ValueError(f"`against` is {wanted!r}, but the swept numbers are {numbers}")
    return wanted


class _Line(NamedTuple):
    summary: Summary
    label: str
    xs: list[float]
    samples: Floats
    """The scores, with a row for each of `xs` and a column for each seed."""


def _curve(summary: Summary, score: Score) -> _Line:
    label = ", ".join([summary.label, *_caveats(summary)])
    return _Line(summary, label, summary.curve_episodes.tolist(), summary.scores(score).T)


def _finals(summaries: list[Summary], score: Score, key: str) -> list[_Line]:
    """A line for the summaries that differ only in `key`. A learner without the key has a level one."""
    values = sorted({float(it.swept[key]) for it in summaries if key in it.swept})
    groups: dict[tuple[str, ...], dict[float, Summary]] = {}
    for summary in summaries:
        others = (f"{name} = {value}" for name, value in summary.swept.items() if name != key)
        own = [float(summary.swept[key])] if key in summary.swept else values
        groups.setdefault((summary.name, *others), {}).update(dict.fromkeys(own, summary))
    lines = []
    for words, group in groups.items():
        xs = sorted(group)
        caveats = dict.fromkeys(caveat for x in xs for caveat in _caveats(group[x]))
        samples = np.array([group[x].scores(score)[:, -1] for x in xs])
        lines.append(_Line(group[xs[0]], ", ".join([*words, *caveats]), xs, samples))
    return lines


def plot(summaries: list[Summary], ax: Any, score: Score, key: str | None) -> Any:
    """Draws the final scores against the swept `key`, or without one the curves."""
    lines = _finals(summaries, score, key) if key else [_curve(it, score) for it in summaries]
    if ax is None:
        try:
            pyplot = importlib.import_module("matplotlib.pyplot")
        except ImportError:
            raise ImportError("`plot` needs Matplotlib: pip install matplotlib") from None
        ax = pyplot.subplots(layout="constrained")[1]
    names = [line.summary.name for line in lines]
    coloured = list(dict.fromkeys(it.name for it in summaries if it.kind != "uniform"))
    handles, labels = ax.get_legend_handles_labels()
    for index, (summary, text, xs, samples) in enumerate(lines):
        colour, turn = "#777777", names[:index].count(summary.name)
        if summary.name in coloured:
            lap, place = divmod(coloured.index(summary.name), len(COLOURS))
            colour, turn = COLOURS[place], turn + lap
        intervals = (_native.paired(point)[0] for point in samples.tolist())
        means, lows, highs = zip(*intervals, strict=True)
        # Matplotlib takes text between dollars for mathematics.
        label = text.replace("$", r"\$")
        style = DASHES[turn % len(DASHES)]
        marker = "o" if key in summary.swept else None
        handles += ax.plot(xs, means, color=colour, linestyle=style, marker=marker, label=label)
        labels.append(label)
        if lows[0] is not None:
            ax.fill_between(xs, lows, highs, color=colour, alpha=0.15, lw=0)
    ax.set(xlabel=key or "episode", ylabel=("final " if key else "") + score.replace("_", " "))
    if key and all(line.xs[0] > 0 for line in lines):
        ax.set_xscale("log")
        if all(line.samples.min() > 0 for line in lines):
            ax.set_yscale("log")
    # Matplotlib leaves out a label that starts with `_`, so the texts are set afterwards.
    legend = ax.legend(handles, ["label"] * len(handles))
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
    return ax
