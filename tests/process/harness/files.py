"""Finds and damages things in a data directory."""

import hashlib

BLOCK_BYTES = 4096


def segments(data):
    return sorted((data / "log").glob("*.log"))


def checkpoints(data):
    return sorted((data / "checkpoints").iterdir(), key=lambda path: int(path.name))


def locate(data, position):
    """Returns the segment that holds `position`, and the byte offset in it."""
    segment = max(path for path in segments(data) if int(path.stem) <= position)
    return segment, position - int(segment.stem)


def read(path, offset, size):
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(size)


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def flip_bit(path, offset):
    overwrite(path, offset, bytes([read(path, offset, 1)[0] ^ 0x10]))


def round_up_to_block(offset):
    return offset + -offset % BLOCK_BYTES


def log_digests(data):
    digests = {}
    for segment in segments(data):
        with segment.open("rb") as file:
            digests[segment.name] = hashlib.file_digest(file, "sha1").hexdigest()
    return digests
