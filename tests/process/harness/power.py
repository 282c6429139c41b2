"""An ext4 file system on a disk whose power a test can cut."""

import os
import select
import signal
import subprocess

from . import programs
from .frames import MIB
from .volume import run
from .waiting import PATIENCE, wait_until

_IMAGE_BYTES = 4096 * MIB  # Sparse.


class VolatileDisk:
    def __init__(self, directory):
        assert os.geteuid() == 0, "power-loss tests mount a loop device: run them as root"
        self.root = directory / "mounted"
        self._image = directory / "image"
        self._device = directory / "device"
        self._process = None

        self.root.mkdir()
        self._device.touch()
        self._image.touch()
        os.truncate(self._image, _IMAGE_BYTES)
        # With checksums, ext4 refuses to mount after a tear inside one of its own blocks.
        run("mkfs.ext4", "-q", "-O", "^metadata_csum", self._image)

    def power_on(self, seed):
        """`seed` decides which unflushed sectors outlive the next cut."""
        self._process = subprocess.Popen(
            [programs.volatile_disk(), self._image, self._device, str(seed)],
            stdout=subprocess.PIPE,
        )
        wait_until(lambda: self._device.stat().st_size or self._process.poll(), "the FUSE mount")
        assert self._process.poll() is None, "volatile_disk could not mount: is /dev/fuse there?"
        run("mount", "-o", "loop,noinit_itable,errors=remount-ro", self._device, self.root)

    def cut_power(self):
        """Returns once the power has failed, in the middle of the next flush."""
        self._process.send_signal(signal.SIGUSR1)
        assert select.select([self._process.stdout], [], [], PATIENCE)[0], "nothing was flushed"
        assert self._process.stdout.readline() == b"power is off\n"

    def detach(self):
        """Requires that no process still uses the file system."""
        try:
            if self.root.is_mount():
                run("umount", self.root)
        finally:
            if self._process:
                self._process.terminate()
                self._process.communicate(timeout=PATIENCE)
                self._process = None

    def discard(self):
        self.detach()
        self._image.unlink()
