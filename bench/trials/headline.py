"""Measurements beside NATS, Kafka and the disk, and of the time from a send to its consumer."""

import time
from collections.abc import Iterable
from statistics import median

from rig import loads
from rig.disk import direct_write_megabytes_per_second
from rig.peers import running_peer
from rig.processes import output_of
from rig.programs import Sample, flags, nats_program, parse, run_java
from rig.servers import NATS, SETTLE, Server
from rig.settings import BODY_BYTES
from trials.basics import QUIET_SECONDS, new_topic, sends

DEEP_IN_FLIGHT = 1024
LARGE_BODY_BYTES = 64 << 10
BATCH_SIZES = (64, 256, 1024)
BATCHED_IN_FLIGHT = 16_384
NATS_STREAMS = (1, 4)
# For when RocketMQ is left out of the run.
ASSUMED_PEAK_RATE = 40_000


def deep_sends(server: Server) -> list[Sample]:
    if server.contender != NATS:
        return sends(in_flight=DEEP_IN_FLIGHT)(server)
    return _fastest(_publish_to_nats(server, streams) for streams in NATS_STREAMS)


def batched_sends(server: Server) -> list[Sample]:
    """The runs at the best size of batch, which is the figure `batch`, in messages."""
    runs = _batches_to_settle if server.contender == SETTLE else _batches_to_kafka
    return _fastest(
        [sample | {"batch": size} for sample in samples]
        for size, samples in zip(BATCH_SIZES, runs(server), strict=True)
    )


def large_sends(server: Server, in_flight: int) -> Sample:
    """Adds `disk_megabytes_per_second`, for as many bytes, written straight afterwards."""
    sample = _send_to_empty(server, body_bytes=LARGE_BODY_BYTES, in_flight=in_flight)
    server.renew()
    written = int(sample["messages"]) * LARGE_BODY_BYTES
    disk = direct_write_megabytes_per_second(server.folder, written)
    return sample | {"disk_megabytes_per_second": disk}


class Deliveries:
    """At half of the peak rate of RocketMQ, which must therefore be measured first."""

    def __init__(self) -> None:
        self._peak_rate: float = ASSUMED_PEAK_RATE

    def __call__(self, server: Server) -> list[Sample]:
        settings = server.settings
        if server.contender.rocketmq_flush:
            self._peak_rate = max(
                loads.run(server, "send", in_flight=depth, seconds=settings.seconds)[
                    "messages_per_second"
                ]
                for depth in (256, DEEP_IN_FLIGHT)
            )
            if settings.warm_up > 0:
                self._run(server, settings.warm_up / 3)
        return [self._run(server, settings.seconds) for _ in range(settings.repeats)]

    def _run(self, server: Server, seconds: float) -> Sample:
        time.sleep(QUIET_SECONDS)
        count = int(seconds * self._peak_rate / 2)
        topic = new_topic("delivered")
        return loads.run(server, "deliver", topic=topic, count=count, seconds=seconds, warm_up=1)


def _fastest(candidates: Iterable[list[Sample]]) -> list[Sample]:
    return max(candidates, key=lambda runs: median(run["messages_per_second"] for run in runs))


def _send_to_empty(server: Server, **options: str | float) -> Sample:
    """These loads write gigabytes, so each takes the place of the last."""
    server.renew()
    return loads.run(server, "send", seconds=server.settings.seconds, **options)


def _batches_to_settle(server: Server) -> list[list[Sample]]:
    return [
        [
            _send_to_empty(server, batch=size, in_flight=BATCHED_IN_FLIGHT // size)
            for _ in range(server.settings.repeats)
        ]
        for size in BATCH_SIZES
    ]


def _batches_to_kafka(server: Server) -> list[list[Sample]]:
    settings, repeats = server.settings, server.settings.repeats
    with running_peer(server) as kafka:
        samples = run_java(
            "KafkaLoad",
            server.folder / "kafka-client",
            address=kafka.address,
            bodyBytes=BODY_BYTES,
            batchBytes=",".join(str(size * BODY_BYTES) for size in BATCH_SIZES),
            warmUpSeconds=settings.warm_up / 2,
            seconds=settings.seconds,
            repeats=repeats,
        )
    return [samples[first : first + repeats] for first in range(0, len(samples), repeats)]


def _publish_to_nats(server: Server, streams: int) -> list[Sample]:
    settings = server.settings
    with running_peer(server) as nats:
        options = flags(
            {
                "port": nats.port,
                "streams": streams,
                "in_flight": DEEP_IN_FLIGHT,
                "body_bytes": BODY_BYTES,
                "seconds": settings.seconds,
            }
        )
        publish = [str(nats_program()), *options, "publish"]
        return [parse(output_of(publish)) | {"streams": streams} for _ in range(settings.repeats)]
