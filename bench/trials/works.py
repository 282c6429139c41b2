"""The kinds of work in the wide tables: each feature, through each interface that has it."""

import json
import time
from collections.abc import Callable
from dataclasses import replace

from rig import loads
from rig.databases import Engine, outbox_database
from rig.processes import Command, output_of
from rig.programs import Sample
from rig.settings import BenchError
from trials.basics import new_topic
from trials.callbacks import Backlog
from trials.cells import Cell, Work
from trials.grpc import GROUP, create_group
from trials.outbox import drain_by_relay
from trials.security import secure

# Each is about a second's work at 1 KiB.
LONG_BACKLOG = 200_000
SHORT_BACKLOG = 50_000
MOST_QUEUES_IN_A_TOPIC = 1000
# Each counts as two, and Settle allows 10,000 by default.
MOST_GRPC_CONNECTIONS = 4_500
# They are dialled in turn, at up to 8 ms each, and the first is closed after 30 s of silence.
MOST_TLS_CONNECTIONS = 500


def writing(workload: str) -> Work:
    return lambda cell: cell.native(workload)


def batch_sends(cell: Cell) -> Sample:
    case = cell.case
    return cell.native("send", batch=case.batch, in_flight=case.lone_requests or 16)


def timers_fired(cell: Cell) -> Sample:
    return cell.native("fire-timers", delay=1)


def keyed_sends(cell: Cell) -> Sample:
    return cell.native("send", idempotency_keys="true")


def secured_sends(cell: Cell) -> Sample:
    cell = cell.with_at_most(MOST_TLS_CONNECTIONS)
    return cell.native("send", **secure(cell.server))


def reading(workload: str, is_batched: bool = True) -> Work:
    """All such work on a server reads one backlog for each size of body."""

    def work(cell: Cell) -> Sample:
        cell = replace(cell, topic=f"wide-backlog-{cell.case.body_bytes}")
        cell.fill(LONG_BACKLOG)
        return cell.native(workload, batch=cell.case.batch if is_batched else 1)

    return work


def pulls(cell: Cell) -> Sample:
    """A queue has one pull at a time, so many connections need as many queues."""
    readers = cell.case.lone_requests
    if readers <= 1:
        return reading("replay")(cell)
    topics = -(-readers // MOST_QUEUES_IN_A_TOPIC)
    cell.fill(LONG_BACKLOG, topics=topics, queues=readers // topics)
    return cell.native("replay", topics=topics)


def grpc_sends(cell: Cell) -> Sample:
    loads.fill(cell.server, cell.topic, 1)
    return _by_grpc(cell, "grpc-send")


def grpc_receives(cell: Cell) -> Sample:
    create_group(cell.server)
    batch = 1 if cell.case.lone_requests else cell.case.batch
    rows = cell.fill(SHORT_BACKLOG)
    return _by_grpc(cell, "grpc-receive", group=GROUP, rows=rows, batch=batch)


def _by_grpc(cell: Cell, job: str, **options: str | float) -> Sample:
    cell = cell.with_at_most(MOST_GRPC_CONNECTIONS)
    return cell.go(job, address=cell.server.grpc_address, **options)


def http_cycles(job: str) -> Work:
    """A connection serves one request at a time, so there is one for each in flight."""
    return lambda cell: cell.go(
        job, address=cell.server.http_address, connections=cell.case.in_flight
    )


def http_receives(cell: Cell) -> Sample:
    case = cell.case
    batch = 1 if case.lone_requests else case.batch
    return cell.go(
        "http-receive",
        address=cell.server.http_address,
        group=new_topic("group"),
        rows=cell.fill(LONG_BACKLOG),
        batch=batch,
        connections=case.in_flight // batch,
    )


def callbacks(cell: Cell) -> Sample:
    backlog = Backlog.write(cell.server, cell.case.backlog(SHORT_BACKLOG), cell.case.body_bytes)
    return cell.metered(lambda: backlog.post(cell.server))


def relaying(engine: Engine) -> Work:
    def work(cell: Cell) -> Sample:
        rows, row_bytes = cell.case.backlog(LONG_BACKLOG // 2), cell.case.body_bytes
        with outbox_database(engine, cell.server.settings) as database:
            return drain_by_relay(cell.server, database, cell.topic, rows, row_bytes)

    return work


def command_sends(cell: Cell) -> Sample:
    count = cell.case.backlog(LONG_BACKLOG)
    lines = cell.server.folder / "lines"
    lines.write_text(f"{'x' * cell.case.body_bytes}\n" * count)
    sending = _command(cell, f'"$@" <"{lines}"', "send", "--lines", "--json")

    def count_sent() -> int:
        return sum(json.loads(line)["count"] for line in output_of(sending).splitlines())

    return _timed(cell, count, count_sent)


def command_reads(cell: Cell) -> Sample:
    count = cell.fill(SHORT_BACKLOG)
    printing = _command(cell, '"$@" | wc --bytes', "consume", "--from=oldest", "--raw")
    line_bytes = cell.case.body_bytes + 1
    return _timed(cell, count, lambda: int(output_of(printing)) // line_bytes)


def _command(cell: Cell, script: str, *words: str) -> Command:
    """The script is given `settle WORDS TOPIC` as its arguments."""
    settle: Command = [cell.server.settings.settle, "--server", cell.server.http_address]
    return ["bash", "-o", "pipefail", "-c", script, "bash", *settle, *words, cell.topic]


def _timed(cell: Cell, expected: int, count_messages: Callable[[], int]) -> Sample:
    def load() -> Sample:
        began = time.monotonic()
        if (count := count_messages()) != expected:
            raise BenchError(f"the command dealt with {count} messages of {expected}")
        return {"messages": count, "messages_per_second": count / (time.monotonic() - began)}

    return cell.metered(load)
