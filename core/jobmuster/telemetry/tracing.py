"""The tracer provider, set up from the standard OTEL_* variables."""

import os
from importlib.metadata import entry_points

from opentelemetry.sdk.resources import SERVICE_NAME, OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor


class TracingError(Exception):
    """The tracing settings cannot be used."""


def tracer_provider() -> TracerProvider | None:
    """None unless OTEL_TRACES_EXPORTER names an exporter, which the SDK does not act on itself."""
    names = {name.strip() for name in os.environ.get("OTEL_TRACES_EXPORTER", "").split(",")}
    if not (names := names - {"", "none"}):
        return None
    resource = Resource.create({SERVICE_NAME: "jobmuster"}).merge(OTELResourceDetector().detect())
    provider = TracerProvider(resource=resource)
    installed = entry_points(group="opentelemetry_traces_exporter")
    for name in sorted(names):
        if name not in installed.names:
            known = ", ".join(sorted(installed.names))
            raise TracingError(f"OTEL_TRACES_EXPORTER names {name!r}; installed are: {known}")
        provider.add_span_processor(BatchSpanProcessor(installed[name].load()()))
    return provider
