"""Editing a copy of a user's manifest, so that a part of the wrong type is named."""

from jobmuster import Field, Json


def objects_in(field: Field) -> list[Json]:
    return [element.mapping() for element in field.elements()]


def ensured(field: Field, *keys: str) -> Field:
    """The object under nested keys, made if it is absent."""
    for key in keys:
        field.value[key] = field[key].mapping()
        field = field[key]
    return field
