"""Runs the trials that some rows need, on one server at a time."""

import os
import sys
from collections.abc import Sequence

from figures import Row
from loads import Sample
from servers import Contender, running
from settings import BenchError, Settings
from trials import Stage, Trial, await_first_send, warm_up


class Runner:
    """A failure ends its stage and is noted; the other stages still run."""

    def __init__(self, settings: Settings) -> None:
        self.results: dict[tuple[Contender, Trial], list[Sample]] = {}
        self.failures: list[str] = []
        self._settings = settings

    def measure(self, contender: Contender, rows: Sequence[Row]) -> None:
        stages: dict[Stage, list[Trial]] = {}
        needed = (trial for row in rows if row.needs(contender) for trial in row.trials)
        for trial in dict.fromkeys(needed):
            stages.setdefault(trial.stage, []).append(trial)
        for stage, trials in stages.items():
            try:
                self._run_stage(contender, stage, trials)
            except (BenchError, OSError) as error:
                self.failures.append(f"{contender.title} failed in the {stage.name} stage: {error}")
                _progress(self.failures[-1])

    def _run_stage(self, contender: Contender, stage: Stage, trials: Sequence[Trial]) -> None:
        _progress(f"{contender.title}: starting the {stage.name} stage")
        os.sync()  # No server pays for what the one before it left unwritten.
        with running(contender, self._settings) as server:
            await_first_send(server)
            if stage.warms_up_peer and contender.rocketmq_flush:
                warm_up(server)
            for trial in trials:
                samples = self.results[contender, trial] = trial.measure(server)
                for sample in samples:
                    figures = " ".join(f"{name}={value:.7g}" for name, value in sample.items())
                    _progress(f"  {trial.name}: {figures}")


def _progress(line: str) -> None:
    sys.stderr.write(f"{line}\n")
