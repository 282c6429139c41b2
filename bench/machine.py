"""Describes the hardware, versions and settings behind a table."""

import os
import platform
from pathlib import Path

from loads import rocketmq_classpath
from processes import output_of, proc_field, proc_megabytes
from settings import BODY_BYTES, REPOSITORY, SMALL_BODY_BYTES, BenchError, Settings


def describe(settings: Settings, *, uses_java: bool) -> list[str]:
    processor = proc_field("/proc/cpuinfo", "model name") or platform.machine()
    memory_gb = proc_megabytes("/proc/meminfo", "MemTotal") / 1000
    file_system = output_of(["df", "--output=fstype", settings.scratch]).split()[-1]
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    lines = [
        (
            f"{len(os.sched_getaffinity(0))} cores of {processor}, shared by client and server; "
            f"{memory_gb:.0f} GB of memory; {file_system}; {system}, Linux {platform.release()}."
        ),
        f"{output_of([settings.settle, '--version'])}, {_revision()}.",
        (
            f"Bodies of {BODY_BYTES} bytes, each with a key and a tag. Small ones have "
            f"{SMALL_BODY_BYTES}. Rates, times and send latencies are medians of "
            f"{settings.repeats}; a timed run lasts {settings.seconds:g} s."
        ),
    ]
    if uses_java:
        java = output_of(["java", "--version"]).splitlines()[0]
        lines.append(
            f"RocketMQ and its Java client {_rocketmq_version()} on {java}. For the rates, "
            f"the server warms up for {settings.warm_up:g} s and the client for half that. "
            f"Batches, filters, search, transactions, timers and POP each add a sixth as much."
        )
    return lines


def _revision() -> str:
    try:
        return "commit " + output_of(["git", "-C", REPOSITORY, "describe", "--always", "--dirty"])
    except BenchError:
        return "not a git checkout"


def _rocketmq_version() -> str:
    prefix = "rocketmq-broker-"
    jars = Path(rocketmq_classpath()).parent.glob(f"{prefix}*.jar")
    return ", ".join(jar.stem.removeprefix(prefix) for jar in jars)
