from fractions import Fraction
from typing import Any

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobmuster.api.resources import Resource
from jobmuster.kube.client import Client
from jobmuster.kube.quantities import format_quantity, parse_quantity

CANONICAL = [
    ("0Gi", "0"),
    ("0.5", "500m"),
    (".5", "500m"),
    ("2.0", "2"),
    ("1000m", "1"),
    ("1500", "1500"),
    ("12000", "12k"),
    ("2G", "2G"),
    ("1024Mi", "1Gi"),
    ("1.5Gi", "1536Mi"),
    ("0.0000015", "1500n"),
    ("0.1n", "1n"),
    ("2E", "2E"),
]


@pytest.mark.parametrize(
    ("quantity", "value"),
    [
        (3, 3),
        ("+2.", 2),
        (0.1, Fraction(1, 10)),
        (1e21, 10**21),
        ("-250m", Fraction(-1, 4)),
        ("1E3", 1000),
        ("1e-3", Fraction(1, 1000)),
        ("1Ei", 2**60),
        ("-1e-50", Fraction(-1, 10**9)),
    ],
)
def test_quantities_are_exact(quantity: Any, value: Fraction) -> None:
    assert parse_quantity(quantity) == value


@pytest.mark.parametrize(
    "quantity",
    [
        *("", "Gi", "1K", "1gi", "1 Gi", "1e", "1e1.5", "1e3k", "1/2", "1_000", "\u0663"),
        *("1e999999999", "1e-999999999", "9" * 500, True, None, [1], float("nan"), float("inf")),
    ],
)
def test_other_values_are_refused(quantity: Any) -> None:
    with pytest.raises(ValueError, match="quantity"):
        parse_quantity(quantity)


@pytest.mark.parametrize(("given", "canonical"), CANONICAL)
def test_formatting_is_canonical(given: str, canonical: str) -> None:
    assert format_quantity(parse_quantity(given)) == canonical


def test_the_base_can_be_chosen() -> None:
    assert format_quantity(Fraction(2048), binary=False) == "2048"
    assert format_quantity(Fraction(1024_000_000), binary=True) == "1000000Ki"
    assert format_quantity(Fraction(1, 2), binary=True) == "500m"


@given(st.integers(-(10**6), 10**6), st.sampled_from(["n", "m", "", "k", "G", "Ki", "Ti"]))
def test_formatting_loses_nothing(number: int, suffix: str) -> None:
    value = parse_quantity(f"{number}{suffix}")

    assert parse_quantity(format_quantity(value)) == value


async def test_the_server_agrees_on_the_canonical_forms(direct: Client) -> None:
    volumes = [
        {"name": f"v{n}", "emptyDir": {"sizeLimit": given}}
        for n, (given, _) in enumerate(CANONICAL)
    ]
    spec = {"containers": [{"name": "a", "image": "a"}], "volumes": volumes}

    stored = await direct.create(
        Resource("v1", "PodTemplate", "podtemplates"),
        {"metadata": {"name": "a"}, "template": {"spec": spec}},
    )

    sizes = [volume["emptyDir"]["sizeLimit"] for volume in stored["template"]["spec"]["volumes"]]
    assert sizes == [canonical for _, canonical in CANONICAL]
