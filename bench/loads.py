"""Puts load on a server, with `settle bench` or the stock Java producer."""

import json
from functools import cache
from pathlib import Path

from processes import Command, output_of
from servers import SETTLE, Server
from settings import BODY_BYTES, ROCKETMQ_SCRIPT, BenchError

# One repeat's figures, by name.
Sample = dict[str, float]


def native_command(server: Server, workload: str, **options: str | float) -> Command:
    """`options` are flags of `settle bench`, with underscores for dashes."""
    options = {"name_server": server.name_server, "body_bytes": BODY_BYTES, **options}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return [server.settings.settle, "bench", "--workload", workload, "--json", *flags]


def run(server: Server, workload: str, **options: str | float) -> Sample:
    """RocketMQ may refuse some requests under load, which no rate counts. Settle may not."""
    report = output_of(native_command(server, workload, **options))
    sample = _parse(report)
    if sample["errors"] and server.contender == SETTLE:
        first = json.loads(report)["first_error"]
        raise BenchError(f"{workload} had {sample['errors']:.0f} errors, the first being {first}")
    if workload == "send":
        server.sent[str(options.get("topic", ""))] += int(sample["messages"])
    return sample


def fill(server: Server, topic: str, messages: int, **options: str | float) -> None:
    """Sends batches until the topic has that many messages."""
    options = {"batch": 32, "in_flight": 32, **options}
    while (missing := messages - server.sent[topic]) > 0:
        run(server, "send", topic=topic, count=missing, **options)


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
