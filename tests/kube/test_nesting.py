import json

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jobmuster.kube import nesting
from jobmuster.kube.nesting import MAX_DEPTH

VALUES = st.recursive(
    st.none() | st.integers(0, 9) | st.text('[]{}"\\\né'),
    lambda part: st.lists(part) | st.dictionaries(st.text('[]{}"\\'), part),
    max_leaves=10,
)


def nested(depth, opening='{"a":', closing="}"):
    return opening * depth + "1" + closing * depth


@settings(derandomize=True, deadline=None, database=None)
@given(before=VALUES, after=VALUES, depth=st.sampled_from([MAX_DEPTH, 254, 600, 9000]))
def test_a_deep_value_is_marked_and_its_neighbours_are_whole(before, after, depth):
    parts = json.dumps(before), nested(depth), json.dumps(after), nested(depth, "[", "]")
    text = '{{"before":{},"deep":{},"after":{},"list":{}}}'.format(*parts)
    obj = orjson.loads(nesting.readable(text.encode()))
    nesting.cut(obj)
    assert (obj["before"], obj["after"]) == (before, after)
    assert nesting.cut_field(obj) == "deep.a.a.a.a.a.a.a"
    assert nesting.cut_field([obj["list"]]) == "[0]" * 8


def test_an_object_at_the_limit_is_left_whole():
    obj = orjson.loads(nested(MAX_DEPTH))
    nesting.cut(obj)
    assert orjson.dumps(obj).decode() == nested(MAX_DEPTH)
    assert nesting.cut_field(obj) is None


@pytest.mark.parametrize(
    "text",
    ids=range(4),
    argvalues=["<html>", "[" * 2000, '{"a":"' + '\\"' * 10**5, "]" * 600 + "["],
)
def test_what_is_not_json_does_not_become_it(text):
    with pytest.raises(orjson.JSONDecodeError):
        orjson.loads(nesting.readable(text.encode()))
