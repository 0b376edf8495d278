"""The schema of the CRD, and the columns of `kubectl get`."""

from jobmuster import Column, schemas
from jobmuster_appwrapper.names import QUOTA_RESERVED, RESOURCES_DEPLOYED, UNHEALTHY

_STRING = schemas.STRING
_STRINGS = schemas.map_of(_STRING)


def _of_condition(condition: str) -> str:
    return f'.status.conditions[?(@.type=="{condition}")].status'


_PODSETS = schemas.list_of(
    schemas.record({"path": _STRING, "replicas": schemas.INT32, "annotations": _STRINGS}, "path")
)
_TOLERATION = schemas.strings("key", "operator", "value", "effect") | {
    "tolerationSeconds": schemas.INT64
}
_PODSET_INFO = {
    **dict.fromkeys(("annotations", "labels", "nodeSelector"), _STRINGS),
    "tolerations": schemas.list_of(schemas.record(_TOLERATION)),
    "schedulingGates": schemas.list_of(schemas.record(schemas.strings("name"), "name")),
}
_COMPONENT = {
    "template": schemas.ANY_OBJECT | {"x-kubernetes-embedded-resource": True},
    "podSets": _PODSETS,
    "podSetInfos": schemas.list_of(schemas.record(_PODSET_INFO)),
    "annotations": _STRINGS,
}
_SPEC = {
    "components": schemas.list_of(schemas.record(_COMPONENT, "template"), minItems=1),
    "suspend": schemas.BOOLEAN,
    "managedBy": _STRING,
}
_CONDITION = schemas.strings("type", "status", "reason", "message") | {
    "lastTransitionTime": schemas.TIME
}
_CONDITIONS = schemas.list_of(
    schemas.record(_CONDITION | {"observedGeneration": schemas.INT64}, *_CONDITION)
) | {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]}
_COMPONENT_STATUS = schemas.strings("name", "kind", "apiVersion") | {"podSets": _PODSETS}
_STATUS = {
    "phase": _STRING,
    "resettingCount": schemas.INT32,
    "conditions": _CONDITIONS,
    "componentStatus": schemas.list_of(
        schemas.record(_COMPONENT_STATUS | {"conditions": _CONDITIONS}, *_COMPONENT_STATUS)
    ),
}

SCHEMA = schemas.record(
    {"spec": schemas.record(_SPEC, "components"), "status": schemas.record(_STATUS)}, "spec"
)
COLUMNS = (
    Column("Status", ".status.phase"),
    Column("Quota Reserved", _of_condition(QUOTA_RESERVED)),
    Column("Resources Deployed", _of_condition(RESOURCES_DEPLOYED)),
    Column("Unhealthy", _of_condition(UNHEALTHY)),
)
