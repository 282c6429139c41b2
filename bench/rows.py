"""What the benchmark measures, and what Settle must reach. A new row is an entry in ROWS."""

from figures import Beats, Metric, Reaches, Row
from servers import ASYNC, SYNC
from trials import (
    Stage,
    Trial,
    java_sends,
    read_backlog,
    repeated,
    sends,
    start_after_kill,
    start_empty,
    watching_memory,
)

RATE = Metric("messages_per_second", "{:,.0f}/s", higher_is_better=True)
P99 = Metric("p99_ms", "{:.2f} ms")
CPU = Metric("cpu_microseconds", "{:.1f} µs")
IDLE_MEMORY = Metric("idle_megabytes", "{:.1f} MB")
PEAK_MEMORY = Metric("peak_megabytes", "{:.1f} MB", combine=max)
TIME = Metric("seconds", "{:.2f} s")

WARM = Stage("warm", warms_up_peer=True)
LARGE = Stage("large")
EMPTY = Stage("empty")

PIPELINED = Trial("pipelined sends", WARM, sends(in_flight=256, connections=4))
SERIAL = Trial("serial sends", WARM, sends(in_flight=1, connections=1))
JAVA_ASYNC = Trial("Java async sends", WARM, java_sends("async", 256))
JAVA_SYNC = Trial("Java sync sends", WARM, java_sends("sync", 64))
BACKLOG = Trial("backlog", WARM, watching_memory(repeated(read_backlog)))
LOADS = [PIPELINED, SERIAL, JAVA_ASYNC, JAVA_SYNC, BACKLOG]

LARGE_BACKLOG = Trial(
    "large backlog", LARGE, watching_memory(lambda server: [read_backlog(server, scale=10)])
)
RECOVERY = Trial("start after kill -9", LARGE, repeated(start_after_kill))
START = Trial("empty start", EMPTY, repeated(start_empty))

# A title may name a setting in braces. Trials run in the order of their first rows.
ROWS = [
    Row(
        "send",
        "Sends, 256 in flight on 4 connections",
        [PIPELINED],
        RATE,
        [Beats(SYNC, 4), Beats(ASYNC, 2.5)],
    ),
    Row("p99", "p99 of those sends", [PIPELINED], P99, [Beats(SYNC, 3), Beats(ASYNC, 3)]),
    Row("serial", "Sends, one at a time", [SERIAL], RATE, [Beats(SYNC, 1.5)]),
    Row("java-async", "Java producer, async, 256 in flight", [JAVA_ASYNC], RATE, [Beats(SYNC, 2)]),
    Row("java-sync", "Java producer, 64 sync threads", [JAVA_SYNC], RATE, [Beats(SYNC, 2)]),
    Row(
        "backlog",
        "Reading a backlog of {backlog:,}, 32 a pull",
        [BACKLOG],
        RATE,
        [Beats(SYNC, 1.5), Beats(ASYNC, 1.5)],
    ),
    Row("cpu", "Server CPU per send, 256 in flight", [PIPELINED], CPU, [Beats(SYNC, 8)]),
    Row("memory-idle", "Anonymous memory, idle", [START], IDLE_MEMORY, [Reaches(20, SYNC)]),
    Row(
        "memory-load",
        "Anonymous memory, peak under these loads",
        LOADS,
        PEAK_MEMORY,
        [Reaches(64, SYNC)],
    ),
    Row(
        "memory-backlog",
        "Anonymous memory, peak writing and reading ten times the backlog",
        [LARGE_BACKLOG],
        PEAK_MEMORY,
        [Reaches(64, SYNC)],
    ),
    Row("start", "Start to serving, empty", [START], TIME, [Reaches(0.2, SYNC)]),
    Row(
        "recovery",
        "Start to serving after `kill -9` under load, {stored_gb:g} GB stored",
        [RECOVERY],
        TIME,
        [Reaches(1, SYNC)],
    ),
]
