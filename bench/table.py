"""Writes results as Markdown."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from figures import Beats, Results, Row, Target, advantage, is_met
from servers import SETTLE
from settings import Settings

HEADINGS = ("Work", "Settle", "Peer", "Peer's figure", "Times better", "Target", "Result")
VERDICTS = {True: "met", False: "**missed**", None: "not measured"}


def markdown_table(rows: Sequence[Row], results: Results, settings: Settings) -> str:
    lines = [HEADINGS, ("---", "---:", "---", "---:", "---:", "---:", "---")] + [
        (row.title.format(**asdict(settings)), *cells(row, target, results))
        for row in rows
        for target in row.targets
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def cells(row: Row, target: Target, results: Results) -> tuple[str, ...]:
    """One line of the table, from Settle's figure on."""
    metric = row.metric
    ours = row.figure(results, SETTLE)
    theirs = row.figure(results, target.peer)
    ratio = advantage(metric, ours, theirs)
    return (
        metric.show(ours),
        target.peer.title,
        metric.show(theirs),
        # Rounded down, so that a miss never looks like the target.
        "-" if ratio is None else f"{math.floor(ratio * 100) / 100:.2f}x",
        f"{target.times:g}x" if isinstance(target, Beats) else metric.show(target.limit),
        VERDICTS[is_met(metric, target, ours, theirs)],
    )


def refusals(results: Results) -> Iterator[str]:
    """A note on each trial in which the server refused requests, which no rate counts."""
    for (contender, trial), samples in results.items():
        if errors := sum(sample.get("errors", 0) for sample in samples):
            yield f"{contender.title}, {trial.name}: {errors:,.0f} requests were refused."
