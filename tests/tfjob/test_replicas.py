"""The pods and services that a TFJob gets."""

import json

import pytest

from jobmuster import POD, SERVICE
from jobmuster.testing import Simulation
from tests.tfjob.builders import condition, counts, replicas, state, tfjob
from tests.tfjob.simulated import reasons, registry, running, scale, submitted, uids

L = "training.kubeflow.org/"


def tf_config(sim, pod):
    variables = sim.pods[pod]["spec"]["containers"][0].get("env", [])
    return json.loads(variables[-1]["value"]) if variables else None


@pytest.mark.parametrize(
    ("types", "masters"),
    [
        ({"Worker": 2, "PS": 1}, ["job-worker-0"]),
        ({"Chief": 2, "Worker": 1}, ["job-chief-0", "job-chief-1"]),
        ({"master": 1, "Worker": 1}, ["job-master-0"]),
        ({"chief": 1, "master": 1}, ["job-chief-0", "job-master-0"]),
        ({"PS": 1}, []),
    ],
)
def test_the_master_label_goes_on_leaders_or_else_on_worker_0(types, masters):
    pods = submitted(tfjob(**types)).pods
    roles = {name: pod["metadata"]["labels"].get(L + "job-role") for name, pod in pods.items()}
    assert {name: role for name, role in roles.items() if role} == dict.fromkeys(masters, "master")


def test_a_template_gives_its_labels_annotations_and_finalizers_but_not_its_name():
    worker = replicas()
    worker["template"]["metadata"] = {
        "name": "other",
        "namespace": "elsewhere",
        "labels": {"app": "a", L + "replica-index": "7"},
        "annotations": {"note": "b"},
        "finalizers": ["example.com/keep"],
    }
    metadata = submitted(tfjob(Worker=worker, annotations={"own": "c"})).pods["job-worker-0"]
    metadata = metadata["metadata"]
    assert metadata["namespace"] == "default"
    assert (metadata["labels"]["app"], metadata["labels"][L + "replica-index"]) == ("a", "0")
    assert metadata["annotations"] == {"note": "b"}
    assert metadata["finalizers"] == ["example.com/keep"]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [(None, "Never"), ("", "Never"), ("ExitCode", "Never"), ("OnFailure", "OnFailure")],
)
def test_the_replicas_restart_policy_overrides_the_templates_with_a_warning(policy, expected):
    sim = submitted(tfjob(Worker=replicas(1, policy, pod={"restartPolicy": "Always"})))
    assert sim.pods["job-worker-0"]["spec"]["restartPolicy"] == expected
    assert reasons(sim) == ["SetPodTemplateRestartPolicy"]


@pytest.mark.parametrize(
    ("ports", "expected"),
    [
        ([], [{"name": "tfjob-port", "port": 2222}]),
        ([{"name": "tfjob-port", "containerPort": 3333}], [{"name": "tfjob-port", "port": 3333}]),
        ([{"containerPort": 2222}], [{"name": "tfjob-port", "port": 2222}]),
        (
            [{"containerPort": 53, "protocol": "UDP"}],
            [
                {"name": "tfjob-port", "port": 2222},
                {"name": "udp-53", "port": 53, "protocol": "UDP"},
            ],
        ),
    ],
)
def test_a_service_has_each_port_once_and_named(ports, expected):
    sim = submitted(tfjob(Worker=replicas(ports=ports)))
    assert sim.children(SERVICE)["job-worker-0"]["spec"]["ports"] == expected


def test_a_deleted_service_is_made_again():
    sim = running()
    old = sim.children(SERVICE)["job-worker-0"]["metadata"]["uid"]
    sim.delete("job-worker-0", SERVICE)
    assert sim.children(SERVICE)["job-worker-0"]["metadata"]["uid"] != old


def test_a_changed_template_reaches_only_later_pods():
    sim = running()
    sim.edit({"spec": {"tfReplicaSpecs": {"Worker": replicas(2, image="newer")}}})
    images = [pod["spec"]["containers"][0]["image"] for pod in sim.pods.values()]
    assert images == ["trainer", "newer"]


@pytest.mark.parametrize(
    ("types", "cluster"),
    [
        ({"Worker": 1}, None),
        ({"Worker": 1, "PS": 0}, None),
        ({"Worker": 1, "Foo": 1}, None),
        ({"Worker": 1, "Evaluator": 1}, {"evaluator": 1, "worker": 1}),
        ({"Worker": 2, "Foo": 1, "PS": 0}, {"foo": 1, "ps": 0, "worker": 2}),
        ({"Worker": 12, "Master": 1}, {"master": 1, "worker": 12}),
    ],
)
def test_tf_config_lists_every_type_unless_the_job_has_one_replica(types, cluster):
    config = tf_config(submitted(tfjob(**types)), "job-worker-0")
    assert (config and list(config["cluster"].items())) == (
        cluster
        and [
            (name, [f"job-{name}-{index}.default.svc:2222" for index in range(count)])
            for name, count in cluster.items()
        ]
    )


def test_our_tf_config_follows_the_users_own():
    own = {"name": "TF_CONFIG", "value": "{}"}
    sim = submitted(tfjob(Worker=replicas(2, env=[own])))
    assert sim.pods["job-worker-1"]["spec"]["containers"][0]["env"][0] == own
    assert tf_config(sim, "job-worker-1")["task"] == {"type": "worker", "index": 1}


def test_the_cluster_domain_comes_from_the_environment(monkeypatch):
    monkeypatch.setenv("CUSTOM_CLUSTER_DOMAIN", "cluster.local")
    addresses = tf_config(Simulation(tfjob(Worker=2)), "job-worker-0")["cluster"]["worker"]
    assert addresses[1] == "job-worker-1.default.svc.cluster.local:2222"


@pytest.mark.parametrize(
    ("types", "pod", "cluster"),
    [
        ({}, "worker-1", {"worker": {"1": "job-worker-1.default.svc:2222"}, "ps": None}),
        ({"PS": 2}, "ps-1", {"worker": {}, "ps": ["job-ps-1.default.svc:2222"]}),
        ({"Chief": 1, "PS": 1}, "chief-0", {"worker": {}, "ps": []}),
    ],
)
def test_dynamic_workers_get_a_sparse_tf_config(types, pod, cluster):
    sim = submitted(tfjob(Worker=2, **types, spec={"enableDynamicWorker": True}))
    role, index = pod.split("-")
    task = {"type": role, "index": int(index)}
    assert tf_config(sim, f"job-{pod}") == {"cluster": cluster, "task": task}


def test_only_new_pods_see_the_larger_cluster():
    sim = running(Worker=2)
    sim.edit(scale(Worker=3))
    assert [len(tf_config(sim, pod)["cluster"]["worker"]) for pod in sim.pods] == [2, 2, 3]
    assert sim.children(SERVICE).keys() == sim.pods.keys()


def test_status_keys_are_canonical_for_known_types_only():
    sim = submitted(tfjob(chief=1, Ps=1, FooBar=1))
    assert counts(sim.obj) == {"Chief": {}, "PS": {}, "FooBar": {}}
    assert list(sim.pods) == ["job-chief-0", "job-ps-0", "job-foobar-0"]


def test_podsets_are_in_kueues_order_and_ranks_keep_the_ring_together():
    job = tfjob(Foo=1, Evaluator=1, Worker=replicas(None), PS=2, Chief=1)
    podsets = [(podset.name, podset.count) for podset in registry().podsets(job)]
    assert podsets == [("chief", 1), ("ps", 2), ("worker", 1), ("evaluator", 1), ("foo", 1)]
    ranks = [(rank.podset, rank.index_label) for rank in registry().rank_ordering(job)]
    order = ["chief", "worker", "ps", "evaluator", "foo"]
    assert ranks == [(name, L + "replica-index") for name in order]


def stranger(name, index, phase="Running"):
    labels = {L + "replica-type": "worker", L + "replica-index": index}
    return {"metadata": {"name": name, "uid": name, "labels": labels}, "status": {"phase": phase}}


def test_a_pod_fills_a_slot_by_its_labels_and_not_its_name():
    sim = running()
    sim.paused = True
    sim.edit(scale(Worker=2))
    sim.add(POD, stranger("renamed", "1"))
    sim.paused = False
    sim.add(POD, stranger("unnumbered", "x", "Failed"))
    assert list(sim.pods) == ["job-worker-0", "renamed", "unnumbered"]
    assert (state(sim.obj), counts(sim.obj)) == ("Running", {"Worker": {"active": 2}})


def test_two_pods_in_one_slot_are_left_alone_uncounted_and_reported():
    sim = running(Worker=2)
    before = uids(sim)
    sim.add(POD, stranger("twin", "1", "Failed"))
    assert uids(sim) == before | {"twin": "twin"}
    assert counts(sim.obj) == {"Worker": {"active": 1}}
    assert condition(sim.obj, "Waiting")["reason"] == "DuplicatePods"
    sim.delete("twin")
    assert (state(sim.obj), counts(sim.obj)) == ("Running", {"Worker": {"active": 2}})
