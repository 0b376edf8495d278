"""Discovery through entry points, as `jobmuster plugins` and `crds` show it."""

import json
import sys

import pytest
from click.testing import CliRunner

from jobmuster.cli.main import main

GADGETS = """
from jobmuster import Kind, Resource, hookimpl

@hookimpl
def jobmuster_kinds():
    return [Kind(resource=Resource("x.test/v1", "Gadget", "gadgets"), schema={"type": "object"})]
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays out a distribution, as an installer would."""
    modules = []

    def install(plugin, source):
        module = f"third_party_{len(modules)}"
        modules.append(module)
        folder = tmp_path / module
        info = folder / f"{module}-1.2.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {module}\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[jobmuster]\n{plugin} = {module}\n")
        (folder / f"{module}.py").write_text(source)
        monkeypatch.syspath_prepend(folder)
        return module

    yield install
    for module in modules:
        sys.modules.pop(module, None)


def jobmuster(*args):
    return CliRunner().invoke(main, args)


def rows():
    lines = jobmuster("plugins").stdout.splitlines()
    return {name: rest for name, *rest in (line.split(maxsplit=2) for line in lines)}


def crd_names(result):
    return [crd["metadata"]["name"] for crd in json.loads(result.stdout)["items"]]


def test_a_third_partys_plugin_is_listed_like_our_own(install):
    install("gadgets", GADGETS)
    assert rows()["gadgets"] == ["1.2", "Gadget (x.test/v1)"]
    assert rows()["tfjob"][1] == "TFJob (kubeflow.org/v1)"


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("import no_such_module", "ModuleNotFoundError"),
        ("raise SystemExit(3)", "SystemExit"),
        (GADGETS.replace("jobmuster_kinds", "jobmuster_kind"), "unknown hook"),
    ],
    ids=["import", "exit", "misspelt hook"],
)
def test_a_broken_plugin_is_fatal_only_if_it_was_asked_for(install, source, problem):
    install("broken", source)
    assert problem in rows()["broken"][1]
    everything, named = jobmuster("crds", "-o", "json"), jobmuster("crds", "--plugins=broken")
    assert (everything.exit_code, named.exit_code) == (0, 1)
    assert "tfjobs.kubeflow.org" in crd_names(everything)
    assert problem in everything.stderr
    assert problem in named.stderr


def test_two_plugins_of_one_name_are_both_refused(install):
    first, second = install("twin", GADGETS), install("twin", GADGETS)
    assert rows()["twin"][1] == f"BROKEN: plugin twin: the name is used by {first} and {second}"


def test_only_the_chosen_plugins_are_imported(install):
    install("gadgets", GADGETS)
    unwanted = install("unwanted", "")
    assert crd_names(jobmuster("crds", "--plugins", "gadgets", "-o", "json")) == ["gadgets.x.test"]
    assert unwanted not in sys.modules


def test_an_unknown_name_is_an_error_that_lists_the_installed_ones(install):
    install("gadgets", GADGETS)
    result = jobmuster("crds", "--plugins", "gadget")
    unknown, _, installed = result.stderr.strip().partition("; the installed ones are: ")
    assert (result.exit_code, unknown) == (1, "Error: unknown plugin gadget")
    assert {"gadgets", "tfjob"} <= set(installed.split(", "))
