"""Sedna manifests, and readers for what comes of them."""

from base64 import b64encode

from jobmuster import dig

API = "sedna.io/v1alpha1"
KEY_ID, KEY = "the-key-id", "the-secret-key"


def manifest(kind, name, spec):
    return {"apiVersion": API, "kind": kind, "metadata": {"name": name}, "spec": spec}


def model(name="model", url="/models/net.pb", **spec):
    return manifest("Model", name, {"url": url, "format": "pb", **spec})


def dataset(name, url="/data/index.txt", node="edge0", **spec):
    return manifest("Dataset", name, {"url": url, "format": "txt", "nodeName": node, **spec})


def secret(name="keys", endpoint="s3.example.invalid", key=KEY, **annotations):
    data = {"ACCESS_KEY_ID": KEY_ID, "SECRET_ACCESS_KEY": key, "UNRELATED": "private"}
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": name, "annotations": {"s3-endpoint": endpoint, **annotations}},
        "data": {name: b64encode(value.encode()).decode() for name, value in data.items()},
    }


def references():
    return [model(), dataset("data0"), dataset("data1", node="edge1")]


def template(node, image="worker:1", **spec):
    placed = {"nodeName": node} if node else {}
    return {"spec": {**placed, "containers": [{"name": "main", "image": image}], **spec}}


def trainers(*images, nodes=("edge0", "edge1")):
    return [
        {"dataset": {"name": f"data{index}"}, "template": template(nodes[index], image)}
        for index, image in enumerate(images)
    ]


def job(name="fl", **spec):
    workers = {
        "aggregationWorker": {"model": {"name": "model"}, "template": template("cloud")},
        "trainingWorkers": trainers("worker:1", "worker:1"),
    }
    return manifest("FederatedLearningJob", name, workers | spec)


def service(name="ji", edge=(), cloud=()):
    uses = {"model": {"name": "model"}}
    mining = {"hardExampleMining": {"name": "IBT"}}
    spec = {
        "edgeWorker": {**uses, **mining, "template": template("edge0"), **dict(edge)},
        "cloudWorker": {**uses, "template": template("cloud"), **dict(cloud)},
    }
    return manifest("JointInferenceService", name, spec)


def pod_spec(child):
    return (dig(child, "spec", "template") or child)["spec"]


def image(child):
    return pod_spec(child)["containers"][0]["image"]


def env(child):
    return variables(pod_spec(child)["containers"][0])


def variables(container):
    return {v["name"]: v.get("value", v.get("valueFrom")) for v in container["env"]}


def uids(children):
    return {name: child["metadata"]["uid"] for name, child in children.items()}


def last_condition(obj):
    return (dig(obj, "status", "conditions") or [{}])[-1]
