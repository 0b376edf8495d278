"""Ports and probes on 127.0.0.1."""

import errno
import random
import socket
import ssl
from collections.abc import Mapping
from http.client import HTTPException
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

HOST = "127.0.0.1"

# Below the kernel's ephemeral range, so that no outgoing connection takes a port between our
# choosing it and a server binding it, or while that server restarts.
_PORTS = range(10_300, 32_000)
# Spares each plain HTTP probe the cost of loading the system's certificates.
_TRUSTS_NOBODY = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def free_ports(count: int) -> list[int]:
    ports: set[int] = set()
    while len(ports) < count:
        # Not the global generator, which parallel test workers may have seeded alike.
        port = random.SystemRandom().choice(_PORTS)
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError as error:
                if error.errno == errno.EADDRINUSE:
                    continue
                raise
        ports.add(port)
    return list(ports)


def fetch(
    url: str, *, tls: ssl.SSLContext | None = None, headers: Mapping[str, str] | None = None
) -> str | None:
    """The body of a successful GET, or None. Any proxy in the environment is ignored."""
    opener = build_opener(ProxyHandler({}), HTTPSHandler(context=tls or _TRUSTS_NOBODY))
    try:
        with opener.open(Request(url, headers=dict(headers or {})), timeout=10) as response:
            body: bytes = response.read()
    except (OSError, HTTPException):
        return None
    return body.decode()
