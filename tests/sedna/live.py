"""Following Sedna's objects on a real API server."""

from contextlib import contextmanager

from jobmuster import POD, dig
from jobmuster.testing import Cluster, pods, wait_for
from jobmuster_sedna.resources import label
from tests.sedna.builders import references


@contextmanager
def open_cluster(plane, *flags):
    """A namespace with the usual Model and Datasets, and a controller."""
    with Cluster(plane) as cluster:
        for obj in references():
            cluster.create(obj)
        start_controller(cluster, *flags)
        yield cluster


def start_controller(cluster, *flags, **settings):
    return cluster.controller("--plugins", "sedna", *flags, **settings)


def children(cluster, owner, resource=POD):
    selector = f"{label(owner['kind'], 'uid')}={owner['metadata']['uid']}"
    return {child["metadata"]["name"]: child for child in cluster.list(resource, selector)}


def wait_for_children(cluster, owner, count, resource=POD):
    return wait_for(
        lambda: len(found := children(cluster, owner, resource)) == count and found,
        message=f"{count} {resource}",
    )


def current(cluster, obj):
    return cluster.get(cluster.resource_of(obj), obj["metadata"]["name"])


def wait_for_status(cluster, obj, **fields):
    def has_fields():
        live = current(cluster, obj)
        return all(dig(live, "status", key) == value for key, value in fields.items()) and live

    return wait_for(has_fields, message=lambda: f"{fields}: {current(cluster, obj).get('status')}")


def set_status(cluster, pod, status=None):
    status = status or pods.running(pod)
    cluster.patch(POD, pod["metadata"]["name"], {"status": status}, "status")


def wait_for_successor(cluster, resource, old):
    def successor():
        new = cluster.get(resource, old["metadata"]["name"])
        return new and new["metadata"]["uid"] != old["metadata"]["uid"] and new

    return wait_for(successor, message=f"another {old['metadata']['name']}")
