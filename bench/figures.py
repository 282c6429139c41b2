"""How samples become a row's figures, and when a figure meets its target."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from loads import Sample
from servers import SETTLE, Contender
from trials import Trial

# A trial that failed, or was not run, has no entry.
Results = Mapping[tuple[Contender, Trial], Sequence[Sample]]


@dataclass(frozen=True)
class Metric:
    key: str  # Its name in a sample.
    template: str
    higher_is_better: bool = False
    combine: Callable[[list[float]], float] = median

    def show(self, figure: float | None) -> str:
        return "-" if figure is None else self.template.format(figure)


@dataclass(frozen=True)
class Beats:
    """Settle must be this many times better than a peer."""

    peer: Contender
    times: float


@dataclass(frozen=True)
class Reaches:
    """Settle's figure must be this or better. The peer is shown only for comparison."""

    limit: float
    peer: Contender


Target = Beats | Reaches


@dataclass(frozen=True)
class Row:
    name: str  # For --rows.
    title: str
    trials: Sequence[Trial]
    metric: Metric
    targets: Sequence[Target]

    def needs(self, contender: Contender) -> bool:
        return contender == SETTLE or any(target.peer == contender for target in self.targets)

    def figure(self, results: Results, contender: Contender) -> float | None:
        runs = [results.get((contender, trial)) for trial in self.trials]
        if not all(runs):
            return None
        return self.metric.combine(
            [sample[self.metric.key] for run in runs for sample in run or ()]
        )


def advantage(metric: Metric, ours: float | None, theirs: float | None) -> float | None:
    """How many times better our figure is, if both are known."""
    if not ours or not theirs:
        return None
    return ours / theirs if metric.higher_is_better else theirs / ours


def is_met(metric: Metric, target: Target, ours: float | None, theirs: float | None) -> bool | None:
    """None if a figure that it depends on is missing."""
    bar, times = (theirs, target.times) if isinstance(target, Beats) else (target.limit, 1.0)
    ratio = advantage(metric, ours, bar)
    return None if ratio is None else ratio >= times
