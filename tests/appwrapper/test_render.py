import json

from click.testing import CliRunner

from jobmuster.cli.main import main
from tests.appwrapper.builders import (
    GPU,
    RACK,
    indexed_job,
    manifest,
    template,
    tfjob,
    wrapper,
)


def node(name, rack, **labels):
    made = manifest("v1", "Node", name)
    made["metadata"]["labels"] = {RACK: rack, "kubernetes.io/hostname": name, **labels}
    made["status"] = {
        "allocatable": {"pods": "9", "nvidia.com/gpu": "4"},
        "conditions": [{"type": "Ready", "status": "True"}],
    }
    return made


def render(tmp_path, component):
    flagged = node("h1", "a", **{"autopilot.ibm.com/gpuhealth": "EVICT"})
    nodes = [flagged, node("h2", "a"), node("h3", "b"), node("h4", "b")]
    saved = tmp_path / "cluster.json"
    saved.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": nodes}))
    levels = f"--topology-levels={RACK},kubernetes.io/hostname"
    command = ["render", "-f", "-", "-o", "json", f"--cluster={saved}", levels]
    return CliRunner().invoke(main, command, input=json.dumps(wrapper(component)))


PODS = template(required=RACK, resources=GPU)


def test_a_wrapped_tfjobs_pods_are_shown_on_their_hosts_clear_of_flagged_ones(tmp_path):
    items = json.loads(render(tmp_path, tfjob("tf", PODS, Worker=2)).stdout)["items"]
    hosts = {
        item["metadata"]["name"]: item["spec"]["nodeSelector"]["kubernetes.io/hostname"]
        for item in items
        if item["kind"] == "Pod"
    }
    assert (items[0]["kind"], hosts) == ("TFJob", {"tf-worker-0": "h3", "tf-worker-1": "h4"})


def test_a_wrapped_job_is_said_to_fit_or_not(tmp_path):
    assert "fits: c0-main on h3, h4" in render(tmp_path, indexed_job("j", 2, PODS)).stderr
    assert render(tmp_path, indexed_job("j", 3, PODS)).exit_code == 3


def test_a_bad_wrapper_is_refused_with_its_field(tmp_path):
    result = render(tmp_path, indexed_job("j", -1, PODS))
    assert result.exit_code == 1
    assert "AppWrapper/aw: spec.components[0].template.spec.parallelism" in result.stderr
