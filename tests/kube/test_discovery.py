import pytest

from jobmuster.api.resources import CRD, NODE, POD, Resource
from jobmuster.kube.client import Client
from jobmuster.kube.discovery import Discovery
from jobmuster.kube.errors import ApiError
from jobmuster.testing.proxy import FaultProxy
from tests.kube.support import until, widgets


async def test_a_group_version_is_read_once(client: Client, proxy: FaultProxy) -> None:
    discovery = Discovery(client)
    deployments = Resource("apps/v1", "Deployment", "deployments")

    for resource in (POD, NODE, deployments, POD):
        assert await discovery.resolve(resource.api_version, resource.kind) == resource
    assert [request.path for request in proxy.requests()] == ["/api/v1", "/apis/apps/v1"]


async def test_what_is_no_collection_resolves_to_none(client: Client) -> None:
    discovery = Discovery(client)

    for api_version, kind in [("apps/v1", "Scale"), ("v1", "pod"), ("", "A"), ("a/../b", "A")]:
        assert await discovery.resolve(api_version, kind) is None


async def test_a_miss_is_looked_up_again(client: Client) -> None:
    discovery = Discovery(client)
    resource, definition = widgets(f"{client.namespace}.example.com")
    assert await discovery.resolve(resource.api_version, "Widget") is None

    metadata = (await client.create(CRD, definition))["metadata"]

    assert await until(lambda: discovery.resolve(resource.api_version, "Widget")) == resource
    await client.delete(CRD, None, metadata["name"], uid=metadata["uid"])


async def test_a_failure_is_not_mistaken_for_absence(client: Client, proxy: FaultProxy) -> None:
    proxy.answer(503)

    with pytest.raises(ApiError):
        await Discovery(client).resolve("v1", "Pod")
