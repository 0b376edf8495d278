"""Builders and waits that the transport's tests share."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from jobmuster.api.resources import Json, Resource

T = TypeVar("T")

CONFIG_MAP = Resource("v1", "ConfigMap", "configmaps")
RETRY_NOW = {"Retry-After": "0"}


def config_map(name: str, labels: Json | None = None, **data: str) -> Json:
    metadata = {"name": name, "labels": labels or {}}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


def labelled(name: str, **data: str) -> Json:
    """A ConfigMap that the selector "ours" tells from those that the cluster adds by itself."""
    return config_map(name, {"ours": "yes"}, **data)


def status(code: int, reason: str, *causes: str) -> Json:
    details = {"causes": [{"reason": cause} for cause in causes]}
    return {"kind": "Status", "code": code, "reason": reason, "message": "no", "details": details}


def widgets(group: str) -> tuple[Resource, Json]:
    """A custom resource and its CRD."""
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {
        "name": "v1",
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": schema},
        "subresources": {"status": {}},
    }
    names = {"kind": "Widget", "plural": "widgets"}
    return Resource(f"{group}/v1", "Widget", "widgets"), {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"widgets.{group}"},
        "spec": {"group": group, "scope": "Namespaced", "names": names, "versions": [version]},
    }


def names(objects: list[Json]) -> list[str]:
    return sorted(obj["metadata"]["name"] for obj in objects)


async def until(condition: Callable[[], Any], timeout: float = 30) -> Any:
    """The first true result of `condition`, which may be a coroutine function."""
    async with asyncio.timeout(timeout):
        while True:
            result = condition()
            if result := await result if asyncio.iscoroutine(result) else result:
                return result
            await asyncio.sleep(0.01)


@asynccontextmanager
async def running(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Run a task beside the test, which fails if the task does."""
    async with asyncio.TaskGroup() as group:
        task = group.create_task(work)
        yield
        task.cancel()
