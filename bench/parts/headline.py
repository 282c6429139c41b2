"""The targets that Settle is known by. It syncs before every acknowledgement."""

from functools import partial

from parts.broker import BACKLOG, PIPELINED, SERIAL, WARM
from report.figures import Beats, Keeps, Row
from report.metrics import BANDWIDTH, P99, RATE
from rig.servers import ASYNC, KAFKA, KAFKA_SYNC, NATS, SYNC
from trials.basics import Stage, Trial, repeated
from trials.headline import Deliveries, batched_sends, deep_sends, large_sends

BULK = Stage("bulk")
DELIVERIES = Trial("deliveries", WARM, Deliveries())


def _large_row(in_flight: int) -> Row:
    measure = repeated(partial(large_sends, in_flight=in_flight))
    return Row(
        f"large-{in_flight}",
        f"Sends of 64 KiB, {in_flight} in flight, in bytes of bodies",
        [Trial(f"large sends, {in_flight} in flight", BULK, measure)],
        BANDWIDTH,
        [Keeps("The disk, direct writes", 0.8, "disk_megabytes_per_second")],
    )


HEADLINE_ROWS = [
    Row(
        "send",
        "Sends, 256 in flight on 4 connections",
        [PIPELINED],
        RATE,
        [Beats(SYNC, 5), Beats(ASYNC, 3)],
    ),
    Row(
        "send-1024",
        "Sends, 1,024 in flight on 4 connections",
        [Trial("deeply pipelined sends", WARM, deep_sends)],
        RATE,
        [Beats(SYNC, 8), Beats(ASYNC, 5), Beats(NATS, 2)],
    ),
    Row(
        "batched",
        "Batched sends, each side at its best size of batch",
        [Trial("batched sends", BULK, batched_sends)],
        RATE,
        [Beats(KAFKA_SYNC, 2), Beats(KAFKA, 1)],
    ),
    Row("serial", "Sends, one at a time", [SERIAL], RATE, [Beats(SYNC, 2)]),
    Row(
        "backlog",
        "Reading a backlog of {backlog:,} for the first time, 32 a pull",
        [BACKLOG],
        RATE,
        [Beats(SYNC, 2), Beats(ASYNC, 1.5)],
    ),
    Row(
        "delivery",
        "p99 from send to push consumer, at half of RocketMQ's peak rate",
        [DELIVERIES],
        P99,
        [Beats(SYNC, 5)],
    ),
    Row("delivery-rate", "That rate", [DELIVERIES], RATE, []),
    _large_row(in_flight=64),
    _large_row(in_flight=256),
]
