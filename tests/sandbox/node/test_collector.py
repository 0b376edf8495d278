"""The endpoint for pods' spans. The stock SDK's protobuf is tested with `jobmuster trace`."""

import json

import aiohttp
import pytest

from jobmuster.sandbox.node.collector import collect
from jobmuster.telemetry import otlp_json
from jobmuster.telemetry.spans import Span
from jobmuster.telemetry.trace_file import read_trace

SPAN = Span(1, 2, 3, "train", 10, 20)
EXPORT = json.loads(otlp_json.encode([SPAN], {}))


@pytest.mark.parametrize(
    ("path", "body", "status", "stored"),
    [
        ("/v1/traces", {"json": EXPORT}, 200, [SPAN]),
        ("/v1/traces", {"json": EXPORT, "compress": "gzip"}, 200, [SPAN]),
        ("/v1/traces", {"json": {"resourceSpans": 1}}, 400, []),
        ("/v1/traces", {"data": b"\xff\xff"}, 400, []),
        ("/v1/metrics", {"json": EXPORT}, 200, []),
        ("0/v1/traces", {"json": EXPORT}, 404, []),
    ],
)
async def test_only_spans_sent_to_its_own_path_are_stored(tmp_path, path, body, status, stored):
    file = tmp_path / "traces.jsonl"
    async with collect(file) as url, aiohttp.request("POST", url + path, **body) as response:
        assert response.status == status
    assert read_trace(file, SPAN.trace_id) == stored
