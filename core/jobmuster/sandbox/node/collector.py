"""An OTLP/HTTP endpoint that appends the spans of pods' own code to the trace file."""

import secrets
import socket
from base64 import b64decode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import orjson
from aiohttp import web
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from jobmuster.api.resources import Json
from jobmuster.sandbox.node.addresses import LOOPBACK
from jobmuster.telemetry import otlp_json
from jobmuster.telemetry.trace_file import append_line

_MAX_REQUEST = 16 * 2**20
_JSON = "application/json"


@asynccontextmanager
async def collect(trace_file: Path) -> AsyncIterator[str]:
    """Serves on a free loopback port, and gives the value for OTEL_EXPORTER_OTLP_ENDPOINT."""

    async def discard(request: web.Request) -> web.Response:
        body = b"{}" if request.content_type == _JSON else b""
        return web.Response(body=body, content_type=request.content_type)

    async def store(request: web.Request) -> web.Response:
        body = await request.read()
        try:
            export = orjson.loads(body) if request.content_type == _JSON else _from_protobuf(body)
            has_spans = bool(export and list(otlp_json.decode(export)))
        except (DecodeError, KeyError, TypeError, ValueError, AttributeError):
            raise web.HTTPBadRequest(text="the body is no OTLP trace export") from None
        if has_spans:
            append_line(trace_file, orjson.dumps(export))
        return await discard(request)

    # The machine's other users can reach the port, but cannot guess the path.
    base = f"/{secrets.token_hex(16)}"
    app = web.Application(client_max_size=_MAX_REQUEST)
    app.router.add_post(f"{base}/v1/traces", store)
    # An SDK sends these to the same endpoint, and would fill the pod's log with refusals.
    app.router.add_post(base + "/v1/{signal:metrics|logs}", discard)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        listener = socket.create_server((LOOPBACK, 0))
        await web.SockSite(runner, listener).start()
        yield f"http://{LOOPBACK}:{listener.getsockname()[1]}{base}"
    finally:
        await runner.cleanup()


def _from_protobuf(body: bytes) -> Json:
    """OTLP's JSON is protobuf's, but with ids in hex and enums as numbers."""
    message = ExportTraceServiceRequest.FromString(body)
    export: Json = MessageToDict(message, use_integers_for_enums=True)
    for resource in export.get("resourceSpans", ()):
        for scope in resource.get("scopeSpans", ()):
            for span in scope.get("spans", ()):
                for holder in (span, *span.get("links", ())):
                    for key in holder.keys() & {"traceId", "spanId", "parentSpanId"}:
                        holder[key] = b64decode(holder[key]).hex()
    return export
