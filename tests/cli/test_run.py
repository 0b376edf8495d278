import json
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from jobmuster import POD
from jobmuster.api.objects import dig
from jobmuster.cli.main import main
from jobmuster.cli.run import run
from jobmuster.kube.lease import LEASE
from jobmuster.sandbox.loopback import HOST, free_ports
from jobmuster.testing import FaultProxy, wait_for
from tests.tfjob.builders import tfjob

NO_ENDPOINTS = ["--metrics-bind-address=0", "--health-probe-bind-address=0"]


@pytest.fixture
def proxy(cluster, tmp_path):
    plane = cluster.control_plane
    with FaultProxy(plane.server, plane.ca_file, plane.token, tmp_path) as proxy:
        proxy.write_kubeconfig(proxy.kubeconfig, namespace=cluster.namespace)
        yield proxy


def elected(cluster, *flags, **options):
    where = f"--leader-election-namespace={cluster.namespace}"
    return cluster.controller("--leader-elect", where, *flags, **options)


def holder(cluster):
    name = f"jobmuster.tfjob.{cluster.namespace}"
    return dig(cluster.get(LEASE, name), "spec", "holderIdentity")


@pytest.mark.parametrize(
    ("args", "name", "value"),
    [
        ("", "leader_elect", False),
        ("--leader-elect", "leader_elect", True),
        ("-leader-elect -zap-devel -n a", "leader_elect", True),
        ("-leader-elect=true", "leader_elect", True),
        ("--leader-elect=false", "leader_elect", False),
        ("", "metrics_bind_address", ("", 8080)),
        ("", "health_probe_bind_address", ("", 8081)),
        ("-metrics-bind-address 0", "metrics_bind_address", None),
        ("--metrics-bind-address [::1]:9", "metrics_bind_address", ("::1", 9)),
        ("", "namespace", "from-variable"),
        ("-namespace=given", "namespace", "given"),
        ("-namespace=", "namespace", None),
    ],
)
def test_flags_are_read_as_go_reads_them(monkeypatch, args, name, value):
    monkeypatch.setenv("KUBEFLOW_NAMESPACE", "from-variable")
    assert run.make_context("run", args.split()).params[name] == value


@pytest.mark.parametrize(
    ("args", "code", "message"),
    [
        ("--plugins tfjob,nope", 1, "unknown plugin nope; the installed ones are: "),
        ("--plugins ,", 2, "names no plugin"),
        ("--enable-scheme xgboostjob", 1, "no plugin runs xgboostjob"),
        ("--metrics-bind-address 8080", 2, "must be [HOST]:PORT"),
        ("--leader-election-id Not_A_Name", 2, "must be a lower-case DNS name"),
        ("-n Team", 2, "is not a valid namespace name"),
        ("--misspelt", 2, "No such option"),
        ("", 1, "absent"),
    ],
)
def test_what_cannot_work_is_said_at_once(monkeypatch, tmp_path, args, code, message):
    monkeypatch.setattr("jobmuster.cli.run.configure_logging", lambda *_: None)
    kubeconfig = f"--kubeconfig={tmp_path / 'absent'}"
    result = CliRunner().invoke(main, ["run", kubeconfig, *NO_ENDPOINTS, *args.split()])
    assert (result.exit_code, type(result.exception)) == (code, SystemExit)
    assert message in result.stderr


def test_a_port_in_use_is_one_line_and_exit_code_1(cluster):
    with socket.create_server((HOST, 0)) as taken:
        address = f"--metrics-bind-address={HOST}:{taken.getsockname()[1]}"
        command = [sys.executable, "-m", "jobmuster", "run", f"--kubeconfig={cluster.kubeconfig}"]
        result = subprocess.run(
            [*command, *NO_ENDPOINTS, address], capture_output=True, text=True, timeout=60
        )
    (line,) = result.stderr.splitlines()
    assert (result.returncode, line.partition(" on ")[0]) == (1, "Error: cannot serve /metrics")


def test_it_runs_with_every_flag_of_training_operator(cluster):
    election_id = "1ca428e5.training-operator.kubeflow.org"
    flags = f"""
        -metrics-bind-address={HOST}:{free_ports(1)[0]} -kubeconfig {cluster.kubeconfig}
        -leader-elect=true -leader-election-id {election_id} -namespace {cluster.namespace}
        -enable-scheme TFJob --enable-scheme=pytorchjob -gang-scheduler-name=
        -controller-threads 1 -kube-api-qps=20 -kube-api-burst 30
        -webhook-server-port 9443 -webhook-service-name=a -webhook-secret-name b
        -zap-devel=false -zap-encoder json -zap-log-level=info -zap-stacktrace-level error
        -zap-time-encoding=iso8601 -pytorch-init-container-image alpine:3.10
        -pytorch-init-container-template-file=/a.yaml -pytorch-init-container-max-tries 100
        -mpi-kubectl-delivery-image=delivery:1
    """
    controller = elected(cluster, *flags.split())
    cluster.create(tfjob())
    wait_for(lambda: cluster.get(POD, "job-worker-0"))
    assert controller.stop() == 0
    released = cluster.get(LEASE, f"{election_id}.tfjob.{cluster.namespace}")["spec"]
    assert (released["holderIdentity"], released["leaseDurationSeconds"]) == ("", 1)
    lines = [json.loads(line) for line in controller.log().splitlines()]
    (warning,) = [
        line["message"] for line in lines if line["level"] != "info" and "object" not in line
    ]
    assert warning.startswith("--enable-scheme: no plugin runs pytorchjob")


def test_a_standby_writes_nothing_and_takes_over_after_a_clean_stop(cluster, proxy):
    # No Lease expires, and no standby polls, within the time that the test may wait.
    patient = "--leader-election-lease-seconds=3600"
    leader = elected(cluster, patient)
    first = wait_for(lambda: holder(cluster))
    quitter = elected(cluster, patient, kubeconfig=proxy.kubeconfig)
    heir = elected(cluster, patient, kubeconfig=proxy.kubeconfig)
    wait_for(lambda: len(proxy.requests(path="/leases", watch=True)) >= 2)
    cluster.create(tfjob("before"))
    wait_for(lambda: cluster.get(POD, "before-worker-0"))

    assert quitter.stop() == 0
    assert all(r.method == "GET" and "/leases" in r.path for r in proxy.requests())
    assert holder(cluster) == first

    assert leader.stop() == 0
    cluster.create(tfjob("after"))
    wait_for(lambda: cluster.get(POD, "after-worker-0"))
    assert holder(cluster) not in (first, "")
    assert heir.returncode is None


def test_a_leader_whose_renewals_hang_exits(cluster, proxy):
    leader = elected(cluster, "--leader-election-lease-seconds=3", kubeconfig=proxy.kubeconfig)
    wait_for(lambda: holder(cluster))
    with proxy.hold_requests(path="/leases"):
        assert leader.wait() == 1
    assert leader.log().splitlines()[-1].startswith("Error: lost Lease")
    assert "Traceback" not in leader.log()


def test_a_plugin_that_nobody_leads_does_not_wait_behind_one_that_is_led(cluster):
    first = elected(cluster, "--plugins=application")
    wait_for(lambda: "leading" in first.log())
    second = elected(cluster, "--plugins=application,tfjob", "--leader-election-lease-seconds=7")
    cluster.create(tfjob())
    wait_for(lambda: cluster.get(POD, "job-worker-0"))
    assert "reconciling applications" not in second.log()
