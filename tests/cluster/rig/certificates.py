"""An authority that lasts for one test."""

import ssl
import subprocess

_NEW = ["openssl", "req", "-x509", "-noenc", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]


class Authority:
    def __init__(self, folder):
        self._folder = folder
        self.file, self._key = self._make("authority")
        self.trust = ssl.create_default_context(cafile=self.file)

    def issue(self, name, ip):
        """Returns the files of a certificate and its key."""
        return self._make(
            name,
            *("-CA", self.file, "-CAkey", self._key),
            *("-addext", f"subjectAltName=IP:{ip},IP:127.0.0.1"),
            *("-addext", "basicConstraints=CA:FALSE"),
        )

    def _make(self, name, *options):
        certificate, key = self._folder / f"{name}.pem", self._folder / f"{name}.key"
        command = [*_NEW, "-subj", f"/CN={name}", "-keyout", key, "-out", certificate, *options]
        subprocess.run(command, check=True, capture_output=True)
        return certificate, key
