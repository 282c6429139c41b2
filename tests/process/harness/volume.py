"""A small ext4 file system of a test's own."""

import contextlib
import errno
import os
import subprocess

from .frames import KIB
from .waiting import PATIENCE


def run(*command):
    subprocess.run(command, check=True, timeout=PATIENCE)


class Volume:
    def __init__(self, directory, size):
        assert os.geteuid() == 0, "full-disk tests mount a loop device: run them as root"
        self.root = directory / "mounted"
        self._image = directory / "image"
        self.root.mkdir()
        self._image.touch()
        os.truncate(self._image, size)
        # No blocks are kept back for root, so that a full disk is full for the server too.
        run("mkfs.ext4", "-q", "-m", "0", self._image)
        run("mount", "-o", "loop,noinit_itable", self._image, self.root)

    def fill(self):
        """Takes all the free space with a file, and returns that."""
        path = self.root / "hog"
        with path.open("ab") as hog:
            step = 1 << 30
            while step >= 4 * KIB:
                try:
                    os.posix_fallocate(hog.fileno(), path.stat().st_size, step)
                except OSError as error:
                    if error.errno != errno.ENOSPC:
                        raise
                    step //= 2
        return path

    def discard(self):
        """Requires that no process still uses it."""
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(self._image.unlink)
            run("umount", self.root)
