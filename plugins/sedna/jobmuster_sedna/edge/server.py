"""Listening for local controllers."""

import asyncio
import re
from functools import partial

from aiohttp import web

from jobmuster import TaskContext
from jobmuster_sedna.edge.directory import Directory
from jobmuster_sedna.edge.frames import MAX_FRAME, RESOURCES
from jobmuster_sedna.edge.session import Session

MAX_CONNECTIONS = 4096
_NODE_NAME = re.compile("[a-z0-9][-.a-z0-9]{0,252}")
_HEARTBEAT = 60.0


async def serve(host: str, port: int, context: TaskContext) -> None:
    directory = Directory()
    for resource in RESOURCES:
        await context.watch(resource, partial(directory.changed, resource))
    slots = asyncio.Semaphore(MAX_CONNECTIONS)

    async def accept(request: web.Request) -> web.StreamResponse:
        node = request.headers.get("Node-Name", "")
        if not _NODE_NAME.fullmatch(node):
            raise web.HTTPBadRequest(text="the Node-Name header must hold a node's name\n")
        if slots.locked():
            raise web.HTTPServiceUnavailable(text="too many connections\n")
        async with slots:
            socket = web.WebSocketResponse(
                max_msg_size=MAX_FRAME, compress=False, heartbeat=_HEARTBEAT
            )
            await socket.prepare(request)
            await Session(context, directory, node, socket).run()
        return socket

    app = web.Application()
    app.router.add_get("/{path:.*}", accept)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, host or None, port).start()
        context.log.info("serving local controllers on %s:%d, without authentication", host, port)
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()
