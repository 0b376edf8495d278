"""The one door through which a reconcile changes anything, with a span around each write."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from opentelemetry.trace import SpanKind, StatusCode, Tracer

from jobmuster.api.resources import Json, Resource
from jobmuster.kube.client import Client, PatchType
from jobmuster.kube.errors import ApiError


@contextmanager
def write_span(tracer: Tracer, verb: str, kind: str, obj: Json) -> Iterator[None]:
    """Bodies and error messages stay out of the span: either may quote a secret."""
    metadata = obj["metadata"]
    attributes = {
        "jobmuster.verb": verb,
        "jobmuster.object.kind": kind,
        "jobmuster.object.name": metadata["name"],
        "k8s.namespace.name": metadata.get("namespace", ""),
    }
    span = tracer.start_span(f"{verb} {kind}", kind=SpanKind.CLIENT, attributes=attributes)
    try:
        yield
    except ApiError as error:
        span.set_attribute("error.type", error.reason or str(error.code))
        span.set_status(StatusCode.ERROR, f"{error.code} {error.reason}")
        raise
    finally:
        span.end()


class Writer:
    """`fence` is called before each write, and raises if this process may no longer write."""

    def __init__(
        self, client: Client, tracer: Tracer, fence: Callable[[], None] = lambda: None
    ) -> None:
        self.client = client
        self._tracer = tracer
        self._fence = fence

    async def create(self, resource: Resource, obj: Json) -> Json:
        with self._writing("create", resource, obj):
            return await self.client.create(resource, obj)

    async def replace(self, resource: Resource, obj: Json) -> Json:
        with self._writing("update", resource, obj):
            return await self.client.replace(resource, obj)

    async def patch(
        self,
        verb: str,
        resource: Resource,
        obj: Json,
        body: Json,
        *,
        patch_type: PatchType = "merge",
        subresource: str = "",
    ) -> Json:
        namespace, name = obj["metadata"].get("namespace"), obj["metadata"]["name"]
        with self._writing(verb, resource, obj):
            return await self.client.patch(
                resource, namespace, name, body, patch_type=patch_type, subresource=subresource
            )

    async def delete(
        self, resource: Resource, obj: Json, *, grace_period: int | None = None
    ) -> None:
        metadata = obj["metadata"]
        with self._writing("delete", resource, obj):
            await self.client.delete(
                resource,
                metadata.get("namespace"),
                metadata["name"],
                uid=metadata["uid"],
                grace_period=grace_period,
            )

    @contextmanager
    def _writing(self, verb: str, resource: Resource, obj: Json) -> Iterator[None]:
        self._fence()
        with write_span(self._tracer, verb, resource.kind, obj):
            yield
