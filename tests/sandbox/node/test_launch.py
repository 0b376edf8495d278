import json
import sys
from pathlib import Path
from typing import Any

import pytest

from jobmuster.api.resources import Json
from jobmuster.sandbox.node.launch import expand
from jobmuster.testing import Cluster
from tests.sandbox.node.pods import container, logs, pod, service, wait_for_phase, wait_for_state

REPORT = """
import json, os, sys
seen = dict(env=dict(os.environ), args=sys.argv[1:], python=sys.executable, cwd=os.getcwd())
print(json.dumps(seen))
"""


def python(script: str, **fields: Any) -> Json:
    return container("", command=["python", "-c", script], **fields)


def report_of(cluster: Cluster, name: str) -> Any:
    wait_for_phase(cluster, name, "Succeeded")
    return json.loads(logs(cluster, name))


def stored(kind: str, name: str, **fields: Json) -> Json:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$(A)-$(A)", "1-1"),
        ("$(UNSET)", "$(UNSET)"),
        ("$$(A)", "$(A)"),
        ("$$$(A)", "$1"),
        ("$A $(A", "$A $(A"),
        ("$(NESTED)", "$(A)"),
    ],
)
def test_references_expand_as_in_kubernetes(text: str, expected: str) -> None:
    assert expand(text, {"A": "1", "NESTED": "$(A)"}) == expected


def test_a_pod_gets_our_python_and_nothing_of_the_users_environment(node_cluster: Cluster) -> None:
    node_cluster.create(pod("plain", python(REPORT)))
    seen = report_of(node_cluster, "plain")
    assert seen["python"] == sys.executable
    assert set(seen["env"]) - {"LC_CTYPE", "PYTHONUSERBASE"} == {
        "PATH",
        "HOME",
        "HOSTNAME",
        "NO_GCE_CHECK",
        "OTEL_EXPORTER_OTLP_ENDPOINT",
        "OTEL_EXPORTER_OTLP_PROTOCOL",
    }
    assert Path(seen["cwd"]).is_relative_to(node_cluster.control_plane.directory.resolve())


def test_a_working_directory_is_never_created_outside_the_sandbox(
    node_cluster: Cluster, tmp_path: Path
) -> None:
    node_cluster.create(pod("present", python(REPORT, workingDir=str(tmp_path))))
    node_cluster.create(pod("absent", python(REPORT, workingDir=str(tmp_path / "new"))))
    assert report_of(node_cluster, "present")["cwd"] == str(tmp_path)
    absent = report_of(node_cluster, "absent")
    assert absent["cwd"] == f"{absent['env']['HOME']}{tmp_path}/new"
    assert not (tmp_path / "new").exists()


def test_a_container_waits_for_its_sources_and_then_has_every_variable(
    node_cluster: Cluster,
) -> None:
    def source(name: str, **value_from: Json) -> Json:
        return {"name": name, "valueFrom": value_from}

    node_cluster.create(stored("ConfigMap", "settings", data={"MODE": "fast", "SIZE": "1"}))
    node_cluster.create(service("reader"))
    main = python(
        REPORT,
        args=["$(BOTH)"],
        envFrom=[{"prefix": "X_", "configMapRef": {"name": "settings"}}],
        env=[
            {"name": "X_SIZE", "value": "2"},
            source("NAME", fieldRef={"fieldPath": "metadata.name"}),
            source("APP", fieldRef={"fieldPath": "metadata.labels['example.com/app']"}),
            source("MODE", configMapKeyRef={"name": "settings", "key": "MODE"}),
            source("TOKEN", secretKeyRef={"name": "keys", "key": "token"}),
            source("SPARE", secretKeyRef={"name": "absent", "key": "token", "optional": True}),
            {"name": "BOTH", "value": "$(NAME)/$(TOKEN)"},
        ],
    )
    reader = pod("reader", main)
    reader["metadata"]["labels"] = {"example.com/app": "shop"}
    node_cluster.create(reader)
    status = wait_for_state(node_cluster, "reader", "waiting", "CreateContainerConfigError")
    assert status["state"]["waiting"]["message"] == 'secret "keys" not found'

    node_cluster.create(stored("Secret", "keys", stringData={"token": "hush"}))
    seen = report_of(node_cluster, "reader")
    expected = {"X_MODE": "fast", "X_SIZE": "2", "APP": "shop", "MODE": "fast", "SPARE": None}
    assert {name: seen["env"].get(name) for name in expected} == expected
    assert seen["args"] == ["reader/hush"]


def test_a_host_and_a_port_given_apart_keep_the_port(node_cluster: Cluster) -> None:
    node_cluster.create(service("hub"))
    values = {"BARE": "hub", "SHORT": f"hub.{node_cluster.namespace}", "PORT": "7363"}
    env = [{"name": name, "value": value} for name, value in values.items()]
    main = python(REPORT, env=env, args=["$(BARE):$(PORT)", "$(SHORT):$(PORT)"])
    node_cluster.create(pod("client", main))
    assert report_of(node_cluster, "client")["args"] == ["127.0.0.1:7363"] * 2


def test_two_pods_meet_at_a_service_address(node_cluster: Cluster) -> None:
    start = "import socket, sys\nhost, port = sys.argv[1].split(':')\naddress = (host, int(port))\n"
    serve = "socket.create_server(address).accept()[0].sendall(b'hello')"
    call = "while (s := socket.socket()).connect_ex(address): pass\nprint(s.recv(5).decode())"
    address = f"peer.{node_cluster.namespace}.svc:2222"
    node_cluster.create(pod("server", python(start + serve, args=[address])))
    node_cluster.create(pod("client", python(start + call, args=[address])))
    wait_for_phase(node_cluster, "client", "Succeeded")
    assert logs(node_cluster, "client") == "hello\n"
