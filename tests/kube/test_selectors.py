import pytest

from jobmuster.kube.selectors import matches, node_term, selector_text

LABELS = {"app": "web", "example.com/gpus": "8", "empty": ""}


def expression(key, operator, *values):
    return {"key": key, "operator": operator, "values": list(values)}


def having(*args):
    return {"matchExpressions": [expression(*args)]}


@pytest.mark.parametrize(
    ("selector", "text", "is_selected"),
    [
        ({}, "", True),
        ({"matchLabels": None, "matchExpressions": None}, "", True),
        ({"matchLabels": {"empty": "", "app": "web"}}, "app=web,empty=", True),
        ({"matchLabels": {"absent": ""}}, "absent=", False),
        (having("app", "In", "web", "db"), "app in (db,web)", True),
        (having("app", "NotIn", "web", "db"), "app notin (db,web)", False),
        (having("absent", "NotIn", "x"), "absent!=x", True),
        (having("empty", "Exists"), "empty", True),
        (having("empty", "DoesNotExist"), "!empty", False),
        ({"matchLabels": {"app": "web"}} | having("b", "Exists"), "app=web,b", False),
    ],
)
def test_a_selector_is_matched_and_spelled(selector, text, is_selected):
    assert (selector_text(selector), matches(selector, LABELS)) == (text, is_selected)


@pytest.mark.parametrize(
    "selector",
    [
        None,
        {"app": "web"},
        {"matchLabels": ["app"]},
        {"matchLabels": {"app": 1}},
        {"matchLabels": {"app": "a,b=c"}},
        {"matchLabels": {"app": "web\n"}},
        {"matchLabels": {"a b": "c"}},
        {"matchLabels": {"/app": "c"}},
        {"matchLabels": {"Example.com/app": "c"}},
        {"matchLabels": {"a" * 64: "c"}},
        {"matchExpressions": ["app"]},
        having("app", "In"),
        having("app", "In", {}),
        having("app", "Exists", "web"),
        having("app", "Gt", "1"),
    ],
)
def test_a_malformed_selector_is_refused(selector):
    complaint = "must be|is not a label|values"
    with pytest.raises(ValueError, match=complaint):
        matches(selector, {})
    with pytest.raises(ValueError, match=complaint):
        selector_text(selector)


@pytest.mark.parametrize(
    ("term", "holds"),
    [
        ({}, False),
        (having("example.com/gpus", "Gt", "7"), True),
        (having("example.com/gpus", "Gt", "8"), False),
        (having("example.com/gpus", "Lt", "10"), True),
        (having("app", "Lt", "10"), False),
        (having("absent", "Lt", "10"), False),
        ({"matchFields": [expression("metadata.name", "In", "n1")]}, True),
        (
            having("app", "Exists") | {"matchFields": [expression("metadata.name", "NotIn", "n1")]},
            False,
        ),
    ],
)
def test_a_node_term_needs_all_of_its_conditions_and_at_least_one(term, holds):
    assert node_term(term).holds("n1", LABELS) is holds


@pytest.mark.parametrize(
    "term",
    [
        having("a", "Gt", "many"),
        having("a", "Lt", "1", "2"),
        {"matchFields": [expression("spec.podCIDR", "In", "x")]},
    ],
)
def test_a_malformed_node_term_is_refused(term):
    with pytest.raises(ValueError, match="takes"):
        node_term(term)
