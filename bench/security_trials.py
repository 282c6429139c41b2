"""Measurements of signed sends over TLS, against plain ones."""

import secrets

import api
from programs import Sample
from scale_trials import paired
from servers import Server
from trials import sends


def secured_sends(server: Server) -> list[Sample]:
    """The plain sends come first, since a server never goes back to having no users."""
    baselines = sends()(server)
    secret = secrets.token_hex()
    api.call(server, "POST", "/v1/users", {"name": "bench", "secret": secret, "rights": ["admin"]})
    credentials = server.folder / "credentials"
    credentials.write_text(f"SETTLE_USER=bench\nSETTLE_SECRET={secret}\n")
    samples = sends(credentials=str(credentials), ca_file=str(server.authority))(server)
    return paired(samples, baselines)
