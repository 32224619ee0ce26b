"""Results as a flat table, as LaTeX, and as a Matplotlib plot."""

import importlib
import math
from typing import Any

from . import _native
from ._summary import Score, Summary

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


def table(summaries: list[Summary], score: Score) -> list[dict[str, Any]]:
    own, swept, records = ("mean", "low", "high", "median"), _swept(summaries), []
    for summary in summaries:
        interval, _ = _native.paired(summary.scores(score)[:, -1].tolist())
        records.append(
            {"learner": summary.name}
            | {key + "_" * (key in (*own, "exact")): summary.swept.get(key) for key in swept}
            | dict(zip(own, (*interval, summary.quantile(0.5, score)), strict=True))
            | {"exact": summary.exact}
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
            _figure(row["mean"], row["high"]) + ("" if summary.exact else " (sampled)"),
        )
        for summary, row in zip(summaries, table(summaries, score), strict=True)
    ]
    header = line(["learner", *swept], score.replace("_", " "))
    opening = rf"\begin{{tabular}}{{l{'r' * len(swept)}r}}"
    return "\n".join(
        [opening, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""]
    )


def plot(summaries: list[Summary], ax: Any, score: Score) -> Any:
    if ax is None:
        try:
            pyplot = importlib.import_module("matplotlib.pyplot")
        except ImportError:
            raise ImportError("`plot` needs Matplotlib: pip install matplotlib") from None
        ax = pyplot.subplots(layout="constrained")[1]
    names = [summary.name for summary in summaries]
    coloured = list(dict.fromkeys(it.name for it in summaries if it.kind != "uniform"))
    for index, summary in enumerate(summaries):
        colour, turn = "#777777", names[:index].count(summary.name)
        if summary.name in coloured:
            lap, place = divmod(coloured.index(summary.name), len(COLOURS))
            colour, turn = COLOURS[place], turn + lap
        intervals = (_native.paired(point)[0] for point in summary.scores(score).T.tolist())
        means, lows, highs = zip(*intervals, strict=True)
        # Matplotlib takes text between dollars for mathematics.
        label = summary.label.replace("$", r"\$") + ("" if summary.exact else ", sampled")
        style = DASHES[turn % len(DASHES)]
        ax.plot(summary.curve_episodes, means, color=colour, linestyle=style, label=label)
        if lows[0] is not None:
            ax.fill_between(summary.curve_episodes, lows, highs, color=colour, alpha=0.15, lw=0)
    ax.set(xlabel="episode", ylabel=score.replace("_", " "))
    ax.legend()
    return ax
