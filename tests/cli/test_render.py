import json

import pytest
import yaml
from click.testing import CliRunner

from jobmuster.cli.main import main
from tests.tfjob.builders import replicas, tfjob

CONFIG_MAP = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}


def render(text, *flags):
    return CliRunner().invoke(main, ["render", "-f", "-", *flags], input=text)


def titles(objects):
    return [f"{o['kind']} {o['metadata']['namespace']}/{o['metadata']['name']}" for o in objects]


def test_children_are_printed_in_the_order_of_their_creation():
    result = render(yaml.safe_dump_all([CONFIG_MAP, tfjob(Worker=2)]), "-n", "team")
    assert result.exit_code == 0
    assert titles(yaml.safe_load_all(result.stdout)) == [
        "Service team/job-worker-0",
        "Service team/job-worker-1",
        "Pod team/job-worker-0",
        "Pod team/job-worker-1",
    ]
    assert result.stderr == "Note: ConfigMap/settings is no plugin's kind\n"


def test_json_is_a_list_of_the_same_objects():
    text = json.dumps(tfjob())
    listing = json.loads(render(text, "-o", "json").stdout)
    assert (listing["apiVersion"], listing["kind"], len(listing["items"])) == ("v1", "List", 2)
    assert listing["items"] == list(yaml.safe_load_all(render(text).stdout))


def test_a_file_saved_on_windows_gives_the_same_children():
    text = yaml.safe_dump(tfjob())
    result = render(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert (result.exit_code, result.stdout) == (0, render(text).stdout)


def test_a_plugins_option_reaches_its_plan():
    result = render(json.dumps(tfjob()), "--gang-scheduler-name", "volcano")
    assert "PodGroup default/job" in titles(yaml.safe_load_all(result.stdout))


def test_an_invalid_object_is_named_with_its_field_and_the_rest_are_printed():
    result = render(yaml.safe_dump_all([tfjob("bad", Worker=replicas(-1)), tfjob("good")]))
    assert result.exit_code == 1
    assert "TFJob/bad" in result.stderr
    assert "spec.tfReplicaSpecs.Worker.replicas" in result.stderr
    assert "Pod default/good-worker-0" in titles(yaml.safe_load_all(result.stdout))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found no object"),
        ("a:\n\tb: 1", "line 2"),
        (json.dumps(CONFIG_MAP), "found ConfigMap (v1); the plugins know"),
        (json.dumps(tfjob("")), "metadata.name: is required"),
        (json.dumps(tfjob("a\x1b[2J")), "TFJob/a\\x1b[2J"),
    ],
    ids=["empty", "tab", "no known kind", "no name", "control characters"],
)
def test_bad_input_gets_a_message_and_no_output(text, message):
    result = render(text)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
