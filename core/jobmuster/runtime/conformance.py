"""Telling a malformed object from a faulty plugin.

Plugins may trust their schemas, but the CRD in a cluster may be looser, as the old operators' are.
So when a hook fails, and only then, the object is held to its schema here.
"""

from contextlib import suppress
from typing import Any

from jobmuster.api.fields import Field
from jobmuster.api.objects import parse_time
from jobmuster.api.resources import Json

_LAST_YEAR = 9000
"""A time must leave room for adding a deadline to it."""

_CHECKS: dict[str, Any] = {
    "object": Field.mapping,
    "array": Field.elements,
    "string": Field.string,
    "boolean": Field.boolean,
    "integer": lambda field: field.integer(0),
}


def check_shape(field: Field, schema: Json) -> None:
    """Raises InvalidSpec for the first value that is missing, null, or of the wrong type."""
    expected = schema.get("type", "")
    if expected not in _CHECKS:
        return
    if field.value is None and not schema.get("nullable"):
        field.refuse("must not be null")
    _CHECKS[expected](field)
    if schema.get("format") == "date-time":
        _check_time(field)
    for key in schema.get("required", ()):
        if key not in field.mapping():
            field[key].required()
    for element in field.elements() if expected == "array" else ():
        check_shape(element, schema.get("items", {}))
    for key, entry in field.entries() if expected == "object" else ():
        inner = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
        if isinstance(inner, dict):
            check_shape(entry, inner)


def _check_time(field: Field) -> None:
    with suppress(ValueError):
        if parse_time(field.string()).year < _LAST_YEAR:
            return
    field.refuse(f"must be a time such as 2030-01-01T00:00:00Z, before the year {_LAST_YEAR}")
