"""Jobs that must not run, each with what our CRD and what the controller says of it."""

from tests.tfjob.builders import replicas, tfjob

REFUSED = [
    (tfjob("1abc"), "metadata.name", "must start with a letter"),
    (tfjob("a.b"), "metadata.name", "must start with a letter"),
    (tfjob("n" * 57), "too long", "too long by 3"),
    (tfjob("both", Chief=1, Master=1), "not both", "not both"),
    (tfjob("bare", Worker={"replicas": 1}), "template: Required", "template: is required"),
    (
        tfjob("empty", Worker=replicas(pod={"containers": []})),
        "at least 1 items",
        "containers: is required",
    ),
    (
        tfjob("imageless", Worker=replicas(pod={"containers": [{"name": "tensorflow"}]})),
        "image: Required",
        "image: is required",
    ),
    (tfjob("misnamed", Worker=replicas(name="main")), "named tensorflow", "named tensorflow"),
    (tfjob("typeless", spec={"tfReplicaSpecs": {}}), "at least 1 properties", "is required"),
    (tfjob("misspelt", restart="onFailure"), "restartPolicy: Unsupported", "must be one of"),
    (tfjob("vast", Worker=2**31 - 1), "less than or equal to 20000", "at most 20000"),
    (tfjob("summed", Worker=20_000, PS=1), "at most 20000 replicas", "the limit is 20000"),
]
