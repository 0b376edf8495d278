"""The job that `jobmuster demo` runs: a chief and two workers that train one model together."""

from importlib.util import find_spec

from jobmuster import Json


def manifest(*arguments: str) -> Json:
    """The TFJob. `arguments` go to the training script, `jobmuster_tfjob.demo.train`."""
    if find_spec("tensorflow") is None:
        raise ModuleNotFoundError("No module named 'tensorflow'", name="tensorflow")
    return {
        "apiVersion": "kubeflow.org/v1",
        "kind": "TFJob",
        "metadata": {"name": "demo"},
        "spec": {
            "runPolicy": {"cleanPodPolicy": "None"},  # The logs go with the pods.
            "tfReplicaSpecs": {"Chief": _replicas(1, arguments), "Worker": _replicas(2, arguments)},
        },
    }


def _replicas(count: int, arguments: tuple[str, ...]) -> Json:
    container = {
        "name": "tensorflow",
        "image": "tensorflow/tensorflow",  # Required, though the sandbox pulls nothing.
        "command": ["python", "-u", "-m", "jobmuster_tfjob.demo.train", *arguments],
        "env": [
            {"name": "TF_CPP_MIN_LOG_LEVEL", "value": "2"},
            {"name": "TF_ENABLE_ONEDNN_OPTS", "value": "0"},
        ],
    }
    # The strategy catches SIGTERM and goes on, so a deletion always takes the whole grace period.
    pod = {"containers": [container], "terminationGracePeriodSeconds": 1}
    return {"replicas": count, "restartPolicy": "Never", "template": {"spec": pod}}
