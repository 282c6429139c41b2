"""The stock Java, Go and gRPC clients, each as a process that sends and consumes.

A workload takes its settings from the environment. For each of KINDS, a thread sends bodies such as
`java-plain-7` to TOPICS in turn, while a push consumer reads them all. It prints:

    sending BODY
    sent BODY BROKER TOPIC QUEUE OFFSET
    failed BODY REASON
    committed BODY                            its local transaction has
    received BODY BROKER TOPIC QUEUE OFFSET
    quiet                                     after a line of input, once the sending has stopped

Only `plain` messages are sent again by the client, so no other may be stored twice. A `checked`
transaction commits but says so only when it is asked, and an `undecided` one never ends. The gRPC
workload sends only `plain`, to one topic, and prints no places.
"""

import subprocess
import sys
from pathlib import Path

from harness.requests import TOPIC
from harness.users import clean_environment

from .patience import eventually

_HERE = Path(__file__).resolve().parent
BUILT = _HERE.parents[2] / "build" / "cluster"

ALL_KINDS = ("plain", "delayed", "commit", "rollback", "checked", "undecided")

_JVM = ["java", "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Duser.home=."]
_COMMANDS = {
    "java": [*_JVM, "-cp", f"{BUILT}/java:{BUILT}/java/*", "Workload"],
    "go": [BUILT / "workload"],
    "grpc": [sys.executable, "-u", _HERE.parent / "python" / "workload.py"],
}
LANGUAGES = ("java", "go")


class Workload:
    """A hasty one gives up on a send sooner, and in Java also asks for routes more often."""

    def __init__(
        self,
        language,
        directory,
        name_servers,
        topics=(TOPIC,),
        kinds=("plain",),
        hasty=False,
        user=("", ""),
    ):
        self.name = language
        self._output = directory / "events"
        settings = clean_environment(
            HOME=directory,
            PYTHONPATH=BUILT.parent / "grpc-python",
            no_proxy="*",
            NAME_SERVERS=";".join(name_servers),
            TOPICS=" ".join(topics),
            KINDS=" ".join(kinds),
            TIMEOUT_MS=3000 if hasty else 30_000,
            ROUTES_MS=2000 if hasty else 30_000,
            ACCESS_KEY=user[0],
            SECRET=user[1],
        )
        with self._output.open("w") as output:
            self._process = subprocess.Popen(
                _COMMANDS[language],
                cwd=directory,
                env=settings,
                stdin=subprocess.PIPE,
                stdout=output,
                bufsize=0,
            )

    def close(self):
        self._process.kill()
        self._process.communicate()

    def quieten(self):
        self._process.stdin.write(b"\n")
        eventually(lambda: self._events("quiet"), f"{self.name} to stop sending")

    def bodies(self, event):
        return {words[0] for words in self._events(event)}

    def places(self, event):
        """Pairs of a place and a body."""
        return [
            ((broker, topic, int(queue), int(offset)), body)
            for body, broker, topic, queue, offset in self._events(event)
        ]

    def acknowledged(self):
        """Other kinds get their places only later."""
        return [(place, body) for place, body in self.places("sent") if "-plain-" in body]

    def failures(self):
        return [" ".join(words) for words in self._events("failed")]

    def _events(self, event):
        if self._process.poll() is not None:
            raise RuntimeError(f"the {self.name} workload has exited")
        whole_lines = self._output.read_text().split("\n")[:-1]
        return [line.split()[1:] for line in whole_lines if line.startswith(event)]
