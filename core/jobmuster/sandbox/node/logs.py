"""The kubelet endpoint that the API server calls for `kubectl logs`."""

import socket
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta

from aiohttp import web

from jobmuster.api.objects import parse_time
from jobmuster.sandbox.node.addresses import LOOPBACK
from jobmuster.sandbox.node.container import Container
from jobmuster.sandbox.node.logfile import read_log


def tls_context(certificate: str, key: str, client_ca: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    # Without this, every user of the machine could read the logs.
    context.verify_mode = ssl.CERT_REQUIRED
    context.load_verify_locations(client_ca)
    return context


@asynccontextmanager
async def serve_logs(
    find_container: Callable[[str, str, str], Container | None], tls: ssl.SSLContext
) -> AsyncIterator[int]:
    """Serves on a free loopback port, and gives its number."""

    async def logs(request: web.Request) -> web.StreamResponse:
        namespace, pod, name = (request.match_info[k] for k in ("namespace", "pod", "container"))
        container = find_container(namespace, pod, name)
        subject = f'container "{name}" in pod "{pod}"'
        if container is None:
            raise web.HTTPBadRequest(text=f"{subject} is not available")
        return await _respond(request, container, subject)

    async def unsupported(_: web.Request) -> web.StreamResponse:
        raise web.HTTPBadRequest(text="the sandbox has no exec, attach or port-forward")

    app = web.Application()
    app.router.add_get("/containerLogs/{namespace}/{pod}/{container}", logs)
    app.router.add_route("*", "/{rest:.*}", unsupported)
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    try:
        listener = socket.create_server((LOOPBACK, 0))
        await web.SockSite(runner, listener, ssl_context=tls).start()
        yield listener.getsockname()[1]
    finally:
        await runner.cleanup()


async def _respond(request: web.Request, container: Container, subject: str) -> web.StreamResponse:
    query = request.query  # The API server has validated it.
    previous = query.get("previous") == "true"
    attempt = container.previous_attempt if previous else container.restart_count
    if attempt is None or not container.log_path(attempt).exists():
        if previous:
            raise web.HTTPBadRequest(text=f"previous terminated {subject} not found")
        reason = container.state.get("waiting", {}).get("reason", "unknown")
        raise web.HTTPBadRequest(text=f"{subject} is waiting to start: {reason}")

    since = parse_time(query["sinceTime"]) if "sinceTime" in query else None
    if "sinceSeconds" in query:
        with suppress(OverflowError):
            since = datetime.now(UTC) - timedelta(seconds=int(query["sinceSeconds"]))
    follow = query.get("follow") == "true"
    pieces = read_log(
        container.log_path(attempt),
        lambda: follow and container.is_running and container.restart_count == attempt,
        tail=int(query["tailLines"]) if "tailLines" in query else None,
        since=since,
        timestamps=query.get("timestamps") == "true",
    )
    left = int(query["limitBytes"]) if "limitBytes" in query else None
    response = web.StreamResponse(headers={"Content-Type": "text/plain"})
    with suppress(ConnectionError):
        await response.prepare(request)
        async for piece in pieces:
            await response.write(piece[:left])
            if left is not None and (left := left - len(piece)) <= 0:
                break
    return response
