import pytest

from jobmuster import Field, InvalidSpec

SPEC = Field(
    {"spec": {"n": 3, "zero": 0, "on": True, "text": "a", "null": None, "list": [{"k": 1}]}}
)["spec"]


@pytest.mark.parametrize(
    ("read", "value"),
    [
        (lambda: SPEC["n"].integer(1, minimum=3, maximum=3), 3),
        (lambda: SPEC["zero"].required().integer(1), 0),
        (lambda: SPEC["null"].integer(None), None),
        (lambda: SPEC["absent"]["deeper"][2].string("default"), "default"),
        (lambda: SPEC["on"].boolean(), True),
        (lambda: SPEC["text"].choice(["a", "b"], "b"), "a"),
        (lambda: SPEC["absent"].choice(["a", "b"], "b"), "b"),
        (lambda: SPEC.at(["list", 0, "k"]), Field(1, "spec.list[0].k")),
        (lambda: SPEC["list"].elements(), [Field({"k": 1}, "spec.list[0]")]),
    ],
)
def test_values_are_read_with_defaults_for_absent_and_null(read, value):
    assert read() == value


@pytest.mark.parametrize(
    ("read", "message"),
    [
        (lambda: SPEC["on"].integer(0), "spec.on: must be an integer"),
        (lambda: SPEC["n"].integer(0, minimum=4), "spec.n: must be at least 4, not 3"),
        (lambda: SPEC["n"].integer(0, maximum=2), "spec.n: must be at most 2, not 3"),
        (lambda: SPEC["text"].boolean(), "spec.text: must be true or false"),
        (lambda: SPEC["text"]["key"], "spec.text: must be an object"),
        (lambda: SPEC["text"][0], "spec.text: must be a list"),
        (lambda: SPEC["null"].required(), "spec.null: is required"),
        (lambda: SPEC["list"][0].strings(), "spec.list[0].k: must be a string"),
        (lambda: SPEC["text"].choice(["x", "y"], ""), 'spec.text: must be one of x, y, not "a"'),
    ],
)
def test_every_complaint_names_its_field(read, message):
    with pytest.raises(InvalidSpec) as raised:
        read()
    assert str(raised.value) == message


def test_quoted_text_is_escaped_and_short():
    with pytest.raises(InvalidSpec) as raised:
        Field("\x1b" + "x" * 10_000, "f").choice(["a"], "")
    assert raised.value.problem == f'must be one of a, not "\\u001b{"x" * 63}..."'
