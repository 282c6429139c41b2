"""Where the built programs are."""

import os
from pathlib import Path

_BUILD = Path(__file__).resolve().parents[3] / "build" / "release"


def settle():
    return _find("SETTLE_BINARY", "settle")


def volatile_disk():
    return _find("SETTLE_VOLATILE_DISK", "tests/process/volatile_disk")


def _find(variable, built_as):
    path = Path(os.environ.get(variable, _BUILD / built_as)).resolve()
    assert path.is_file(), f"{path} is missing: build it, or set {variable}"
    return path
