"""What a user of the kubeflow-training SDK does. It runs in that SDK's own environment.

Arguments: a kubeconfig, a namespace and a scratch folder. It prints what it saw, as JSON.
"""

import json
import sys
import time
from pathlib import Path

from kubeflow.training import TrainingClient

kubeconfig, namespace, scratch = sys.argv[1:]
client = TrainingClient(config_file=kubeconfig, namespace=namespace, job_kind="TFJob")
seen = {}


def train(parameters):
    # The SDK sends only the source of this function to the pods.
    import json
    import os
    import time
    from pathlib import Path

    task = json.loads(os.environ["TF_CONFIG"])["task"]
    print("I am", task["type"], task["index"])
    while not Path(parameters["until"]).exists():
        time.sleep(0.05)


def crash():
    raise SystemExit(3)


def wait(name, condition):
    job = client.wait_for_job_conditions(
        name, expected_conditions={condition}, wait_timeout=60, polling_interval=0.1
    )
    return job.status.conditions[-1].type


def until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(seen)
        time.sleep(0.1)
    return value


def pods(**narrowing):
    return sorted(client.get_job_pod_names("sdk", **narrowing))


def suspend(value):
    job = client.get_job("sdk")
    job.spec.run_policy.suspend = value
    job.metadata.resource_version = None  # The controller may write the status meanwhile.
    client.update_job(job, "sdk")


finish = Path(scratch) / "finish"
client.create_job(
    name="sdk",
    train_func=train,
    parameters={"until": str(finish)},
    base_image="trainer",
    num_chief_replicas=1,
    num_workers=2,
)
seen["states"] = [wait("sdk", "Running")]
until(lambda: len(pods()) == 3)
seen["pods"] = pods()
seen["master"] = pods(is_master=True)
seen["worker 1"] = pods(replica_type="worker", replica_index=1)
seen["logs"] = until(lambda: client.get_job_logs("sdk")[0].get("sdk-chief-0"))

suspend(True)
until(lambda: not pods())
# The SDK refuses to wait for this condition.
seen["states"].append(client.get_job_conditions("sdk")[-1].type)
suspend(False)
seen["states"].append(wait("sdk", "Running"))
finish.touch()
seen["states"].append(wait("sdk", "Succeeded"))
seen["succeeded, failed"] = [client.is_job_succeeded("sdk"), client.is_job_failed("sdk")]
seen["events"] = client.get_job_logs("sdk", verbose=True)[1]["tfjob/sdk"]

client.create_job(name="crash", train_func=crash, base_image="trainer")
try:
    wait("crash", "Succeeded")
except RuntimeError as error:
    seen["error"] = str(error)

client.delete_job("sdk")
until(lambda: not pods())
seen["jobs left"] = [job.metadata.name for job in client.list_jobs()]
print(json.dumps(seen))
