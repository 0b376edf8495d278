"""Spans in OTLP's JSON encoding."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import starmap
from typing import Any

import orjson

from jobmuster.api.resources import Json
from jobmuster.telemetry.spans import Attributes, Span

_INTERNAL, _CLIENT, _ERROR = 1, 3, 2
_READERS = {"stringValue": str, "intValue": int, "doubleValue": float, "boolValue": bool}


def encode(spans: Iterable[Span], resource: Mapping[str, Any]) -> bytes:
    scope = {"scope": {"name": "jobmuster"}, "spans": [_encode_span(span) for span in spans]}
    # Not `_pairs`: a resource's value may be a mapping, which its cache cannot take as a key.
    source = [{"key": key, "value": _value(value)} for key, value in resource.items()]
    entry = {"resource": {"attributes": source}, "scopeSpans": [scope]}
    return orjson.dumps({"resourceSpans": [entry]})


def decode(request: Json) -> Iterator[Span]:
    """Raises KeyError, TypeError, ValueError or AttributeError on what is not OTLP."""
    for resource in request["resourceSpans"]:
        for scope in resource.get("scopeSpans", ()):
            yield from map(_decode_span, scope.get("spans", ()))


def _encode_span(span: Span) -> Json:
    encoded = {
        "traceId": f"{span.trace_id:032x}",
        "spanId": f"{span.span_id:016x}",
        "name": span.name,
        "kind": _CLIENT if span.is_client else _INTERNAL,
        "startTimeUnixNano": str(span.start),
        "endTimeUnixNano": str(span.end),
        "attributes": _pairs(span.attributes),
    }
    if span.parent_id:
        encoded["parentSpanId"] = f"{span.parent_id:016x}"
    if span.error is not None:
        encoded["status"] = {"code": _ERROR, "message": span.error}
    return encoded


def _decode_span(span: Json) -> Span:
    status = span.get("status") or {}
    start = int(span["startTimeUnixNano"])
    return Span(
        trace_id=int(span["traceId"], 16),
        span_id=int(span["spanId"], 16),
        parent_id=int(span.get("parentSpanId") or "0", 16) or None,
        name=str(span.get("name", "")),
        start=start,
        end=max(start, int(span["endTimeUnixNano"])),
        attributes={
            str(pair["key"]): _READERS[kind](value)
            for pair in span.get("attributes", ())
            for kind, value in pair.get("value", {}).items()
            if kind in _READERS
        },
        error=str(status.get("message", "")) if status.get("code") == _ERROR else None,
        is_client=span.get("kind") == _CLIENT,
    )


def _pairs(attributes: Attributes) -> list[orjson.Fragment]:
    return list(starmap(_pair, attributes.items()))


@lru_cache(maxsize=1024, typed=True)
def _pair(key: str, value: Any) -> orjson.Fragment:
    """Spans that end together have most of their attributes in common."""
    return orjson.Fragment(orjson.dumps({"key": key, "value": _value(value)}))


def _value(value: Any) -> Json:
    if isinstance(value, str):
        return {"stringValue": value}
    if isinstance(value, bool):
        return {"boolValue": value}
    if isinstance(value, int):
        return {"intValue": str(value)}
    return {"doubleValue": value} if isinstance(value, float) else {"stringValue": str(value)}
