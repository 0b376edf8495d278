"""A plain kopf operator that gives a TFJob its pods, services and status, to compare against."""

import asyncio
import json

import kopf
from kubernetes.aio import client, config

PREFIX = "training.kubeflow.org"


@kopf.on.startup()
async def connect(memo, **_):
    await config.load_kube_config()
    memo.api = client.CoreV1Api()


@kopf.on.cleanup()
async def disconnect(memo, **_):
    await memo.api.api_client.close()


@kopf.on.create("kubeflow.org", "v1", "tfjobs")
async def create(name, namespace, spec, memo, patch, **_):
    specs = {role.lower(): replica for role, replica in spec["tfReplicaSpecs"].items()}
    names = {
        role: [f"{name}-{role}-{index}" for index in range(replica.get("replicas", 1))]
        for role, replica in specs.items()
    }
    cluster = {role: [f"{n}.{namespace}.svc:2222" for n in names[role]] for role in names}
    requests = []
    for role, replica in specs.items():
        for index, child in enumerate(names[role]):
            labels = {
                f"{PREFIX}/operator-name": "tfjob-controller",
                f"{PREFIX}/job-name": name,
                f"{PREFIX}/replica-type": role,
                f"{PREFIX}/replica-index": str(index),
            }
            task = {"cluster": cluster, "task": {"type": role, "index": index}}
            container = {
                **replica["template"]["spec"]["containers"][0],
                "env": [{"name": "TF_CONFIG", "value": json.dumps(task)}],
                "ports": [{"name": "tfjob-port", "containerPort": 2222}],
            }
            pod = {"spec": {"containers": [container], "restartPolicy": "Never"}}
            ports = [{"name": "tfjob-port", "port": 2222}]
            service = {"spec": {"clusterIP": "None", "selector": labels, "ports": ports}}
            for body in (pod, service):
                body["metadata"] = {"name": child, "labels": labels}
                kopf.append_owner_reference(body)
            requests.append(memo.api.create_namespaced_pod(namespace, pod))
            requests.append(memo.api.create_namespaced_service(namespace, service))
    await asyncio.gather(*requests)
    patch.status["conditions"] = [{"type": "Created", "status": "True"}]
