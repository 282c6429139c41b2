"""The benchmark's command line."""

import argparse
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from machine import describe
from rows import JAVA_ASYNC, JAVA_SYNC, ROWS
from runner import Runner
from servers import CONTENDERS, SETTLE
from settings import REPOSITORY, BenchError, Settings
from table import markdown_table, refusals

DESCRIPTION = """Measures Settle and Apache RocketMQ, one at a time, and prints a Markdown table.
Each repeat's figures go to standard error. A full run needs an idle machine and about 45 GB of
disk. The exit status is 1 if a measurement failed, whether or not the targets were met."""


def main() -> int:
    arguments = vars(_parser().parse_args())
    row_names, server_names = arguments.pop("rows"), arguments.pop("servers")
    # Unwinding is what kills the servers and removes their data.
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        return _run(Settings(**arguments), row_names, server_names)
    except (BenchError, OSError) as error:
        sys.exit(f"bench/run: {error}")


def _run(settings: Settings, row_names: Sequence[str], server_names: Sequence[str]) -> int:
    rows = [row for row in ROWS if row.name in row_names]
    contenders = [contender for contender in CONTENDERS if contender.name in server_names]
    if not settings.settle.exists():
        raise BenchError(f"there is no {settings.settle}; run scripts/build first")
    settings.scratch.mkdir(parents=True, exist_ok=True)
    uses_java = contenders != [SETTLE] or any(
        trial in (JAVA_ASYNC, JAVA_SYNC) for row in rows for trial in row.trials
    )
    notes = describe(settings, uses_java=uses_java)

    runner = Runner(settings)
    for contender in contenders:
        runner.measure(contender, rows)

    notes += [*refusals(runner.results), *runner.failures]
    sys.stdout.write(markdown_table(rows, runner.results, settings) + "\n\n")
    sys.stdout.writelines(f"- {note}\n" for note in notes)
    return 1 if runner.failures else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bench/run", description=DESCRIPTION)
    for flag, names in (
        ("--rows", [row.name for row in ROWS]),
        ("--servers", [contender.name for contender in CONTENDERS]),
    ):
        meaning = f"any of {', '.join(names)} (default: all)"
        parser.add_argument(
            flag, nargs="+", choices=names, default=names, metavar="NAME", help=meaning
        )
    build = REPOSITORY / "build"
    for flag, kind, default, meaning in (
        ("--seconds", float, 3, "length of each timed run"),
        ("--repeats", _count, 3, "runs behind each median"),
        ("--warm-up", float, 30, "seconds for RocketMQ, and half as many for the Java producer"),
        ("--backlog", _count, 500_000, "messages in the backlog that is read"),
        ("--stored-gb", float, 5, "bodies stored before the kill -9, at least"),
        ("--topics", _count, 10_000, "topics that sends are spread over"),
        ("--timers", _count, 10_000_000, "pending timers whose memory is measured"),
        ("--deep-backlog", _count, 100_000_000, "small messages in the deep backlog"),
        ("--port-offset", int, 4000, "added to every port"),
        ("--settle", _absolute, build / "release" / "settle", "the server and load generator"),
        ("--scratch", _absolute, build, "where data directories go; must be on a real disk"),
    ):
        parser.add_argument(
            flag, type=kind, default=default, help=f"{meaning} (default: {default})"
        )
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def _absolute(text: str) -> Path:
    return Path(text).resolve()
