import pytest
from attrs import evolve

from jobmuster import Child, OnChange, Owned
from jobmuster.control.ownership import owner_reference
from jobmuster.control.rendering import is_outdated, render_child, updated
from tests.runtime.bundles import BUNDLE, BUNDLE_KIND, LABEL, PART, envelope

OWNER = {**envelope(BUNDLE), "metadata": {"name": "b", "namespace": "ours", "uid": "u"}}


def render(built, on_change=OnChange.UPDATE, kind=BUNDLE_KIND):
    return render_child(kind, OWNER, Child(PART, "b-0", lambda: built, on_change))


def test_a_description_cannot_choose_its_place_its_owner_or_our_labels():
    metadata = {
        "name": "x",
        "namespace": "theirs",
        "ownerReferences": [{"uid": "x"}],
        "labels": {LABEL: "x", "team": "a"},
    }
    built = {"kind": "Secret", "metadata": metadata, "spec": {}, "status": {"ready": True}}
    assert render(built, OnChange.KEEP) == {
        **envelope(PART),
        "metadata": {
            "name": "b-0",
            "namespace": "ours",
            "ownerReferences": [owner_reference(OWNER)],
            "labels": {LABEL: "b", "team": "a"},
        },
        "spec": {},
    }


def test_an_unlabelled_resource_gets_no_labels():
    kind = evolve(BUNDLE_KIND, owns=[Owned(PART, labelled=False)])
    assert "labels" not in render({}, kind=kind)["metadata"]


def test_our_own_child_is_judged_by_its_description_and_not_by_what_was_stored():
    live = {**render({"spec": {"cpu": "0.5", "n": 1}}), "spec": {"cpu": "500m", "default": 1}}
    assert not is_outdated(live, render({"spec": {"n": 1, "cpu": "0.5"}}))
    assert is_outdated(live, render({"spec": {"n": 2, "cpu": "0.5"}}))


@pytest.mark.parametrize(
    ("live", "wanted", "outdated"),
    [
        ({"a": 1, "default": 2}, {"a": 1}, False),
        ({"a": [{"b": 1, "default": 2}]}, {"a": [{"b": 1}]}, False),
        ({}, {"a": None, "b": {}, "c": []}, False),
        ({"a": 1}, {"a": 2}, True),
        ({"a": 1}, {"a": None}, True),
        ({"a": [1, 2]}, {"a": [1]}, True),
        ({"a": 1}, {"a": [1]}, True),
        ({"a": 1}, {"a": {"b": 1}}, True),
    ],
)
def test_an_inherited_child_stands_if_it_has_all_that_is_wanted(live, wanted, outdated):
    assert is_outdated({"metadata": {}, "spec": live}, render({"spec": wanted})) is outdated


def test_an_update_keeps_the_version_and_drops_fields_described_as_none():
    live = {"metadata": {"resourceVersion": "7"}, "spec": {"a": 1, "b": 2, "c": 3}}
    result = updated(live, render({"spec": {"a": 9, "b": None}}))
    assert (result["metadata"]["resourceVersion"], result["spec"]) == ("7", {"a": 9, "c": 3})
