"""Puts load on a server, with `settle bench` or the stock Java producer."""

import json
from functools import cache
from pathlib import Path

from processes import Command, output_of
from servers import Server
from settings import BODY_BYTES, ROCKETMQ_SCRIPT

# One repeat's figures, by name.
Sample = dict[str, float]


def native_command(server: Server, workload: str, **options: str | float) -> Command:
    """`options` are flags of `settle bench`, with underscores for dashes."""
    options = {"name_server": server.name_server, "body_bytes": BODY_BYTES, **options}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return [server.settings.settle, "bench", "--workload", workload, "--json", *flags]


def send(server: Server, **options: str | float) -> Sample:
    sample = _parse(output_of(native_command(server, "send", **options)))
    server.stored_messages += int(sample["messages"])
    return sample


def pull(server: Server, **options: str | float) -> Sample:
    return _parse(output_of(native_command(server, "pull", **options)))


def fill(server: Server, topic: str, messages: int) -> None:
    """Sends until that many messages are acknowledged."""
    while messages > 0:
        messages -= int(send(server, topic=topic, count=messages)["messages"])


def java_send(server: Server, mode: str, concurrency: int) -> list[Sample]:
    """Every repeat runs in one JVM, after it has warmed up."""
    settings = server.settings
    topic = "java"
    fill(server, topic, 1)
    home = server.folder / "java-client"
    properties = {
        "user.home": home,
        "rocketmq.log.root": home,
        "bench.nameServer": server.name_server,
        "bench.topic": topic,
        "bench.bodyBytes": BODY_BYTES,
        "bench.mode": mode,
        "bench.concurrency": concurrency,
        "bench.warmUpSeconds": settings.warm_up / 2,
        "bench.seconds": settings.seconds,
        "bench.repeats": settings.repeats,
    }
    defines = [f"-D{name}={value}" for name, value in properties.items()]
    source = Path(__file__).with_name("JavaProducer.java")
    output = output_of(["java", "-Xmx1g", "-cp", rocketmq_classpath(), *defines, source])
    return [_parse(line) for line in output.splitlines() if line.startswith("{")]


@cache
def rocketmq_classpath() -> str:
    return output_of([ROCKETMQ_SCRIPT, "classpath"])


def _parse(report: str) -> Sample:
    figures = json.loads(report).items()
    return {name: float(value) for name, value in figures if not isinstance(value, str)}
