import pytest
from attrs import evolve

from jobmuster import POD, Child, Field, Option, Owned, Plan, PodSet
from jobmuster.api.resources import NODE
from jobmuster.runtime.plugins import PluginError
from jobmuster.runtime.registry import Registry
from tests.runtime.bundles import BUNDLE_KIND, PART, bare_kind, bundle, plugin


async def later(obj):
    return None


@pytest.mark.parametrize(
    ("hooks", "problem"),
    [
        ({"plann": lambda obj: None}, "unknown hook 'jobmuster_plann'"),
        ({"plan": lambda obj, client: None}, "client"),
        ({"plan": later}, "jobmuster_plan must not be async"),
    ],
)
def test_a_hook_that_cannot_work_is_refused_at_load(hooks, problem):
    with pytest.raises(PluginError, match=f"^plugin odd: .*{problem}"):
        plugin("odd", **hooks)


def kinds(**changes):
    return {"kinds": lambda: [evolve(BUNDLE_KIND, **{"resource": PART, **changes})]}


@pytest.mark.parametrize(
    ("hooks", "problem"),
    [
        ({"kinds": lambda: 1 / 0}, "raised ZeroDivisionError"),
        ({"kinds": lambda: BUNDLE_KIND}, "must return a list of Kind"),
        ({"kinds": lambda: Field("x", "--size").integer(0)}, "--size: must be an integer"),
        ({}, "claims Bundle, as plugin good does"),
        (kinds(resource=NODE), "nodes, which is not namespaced"),
        (kinds(owns=[Owned(NODE)]), "nodes, which is not namespaced"),
        (kinds(name_label=""), "no name_label"),
        ({"options": lambda: [Option("size", "Another meaning.")]}, "redefines"),
    ],
)
def test_a_plugin_that_cannot_declare_itself_is_left_out_alone(hooks, problem):
    good = plugin("good", options=lambda: [Option("size", "How large.")])
    registry = Registry([good, plugin("odd", **hooks)])
    assert (registry.plugins, registry.kinds()) == ([good], [BUNDLE_KIND])
    (broken,) = registry.broken
    assert broken.problem.startswith("plugin odd: ")
    assert problem in broken.problem


@pytest.mark.parametrize(
    ("plan", "problem"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (lambda: "done", "returned str, not Plan"),
        (lambda: Plan(children=[Child(NODE, "a", dict)]), "resource it owns"),
        (lambda: Plan(children=[Child(POD, "a", lambda: 1 / 0)]), "raised ZeroDivisionError"),
    ],
)
def test_a_fault_in_a_plan_is_laid_at_the_plugins_door(plan, problem):
    registry = Registry([plugin("odd", plan=plan)])
    with pytest.raises(PluginError, match=f"^plugin odd: jobmuster_plan .*{problem}"):
        registry.plan(bundle(), None).children[0].build()


def test_only_the_plugin_of_a_kind_is_asked_about_it():
    registry = Registry([plugin(), plugin("other", bare_kind(PART), health=lambda: 1 / 0)])
    assert registry.health(bundle()) is None
    assert registry.podsets({"apiVersion": "v1", "kind": "Unknown"}) == ()


@pytest.mark.parametrize(
    ("values", "variable", "wanted"),
    [({}, None, "default"), ({}, "set", "set"), ({"size": "given"}, "set", "given")],
)
def test_an_option_is_the_flag_or_the_variable_or_the_default(
    monkeypatch, values, variable, wanted
):
    if variable:
        monkeypatch.setenv("BUNDLE_SIZE", variable)
    sized = plugin(options=lambda: [Option("size", "How large.", "default", "BUNDLE_SIZE")])
    assert Registry([sized], values).options == {"size": wanted}


def test_a_describing_hook_can_read_the_options():
    def podsets(view):
        return [PodSet(name="main", count=int(view.options["size"]), template={}, path=())]

    sized = plugin("sized", options=lambda: [Option("size", "How large.")], podsets=podsets)
    (podset,) = Registry([sized], {"size": "3"}).podsets(bundle("a"))
    assert podset.count == 3
