"""The kind and its schema. Installers disagree on spellings, so no field is an enum."""

from collections.abc import Sequence

from jobmuster import Access, Column, Json, Kind, Resource, schemas

APPLICATION = Resource("app.k8s.io/v1beta1", "Application", "applications")

# The API server refuses a CRD in a k8s.io group that does not cite its approval.
_APPROVAL = {"api-approved.kubernetes.io": "https://github.com/kubernetes-sigs/application/pull/2"}


def application_kind(access: Sequence[Access]) -> Kind:
    return Kind(
        resource=APPLICATION,
        schema=schemas.record({"spec": _spec(), "status": _status()}),
        columns=[
            Column("Type", ".spec.descriptor.type"),
            Column("Version", ".spec.descriptor.version"),
            Column("Owner", ".spec.addOwnerRef", "boolean"),
            Column("Ready", ".status.componentsReady"),
        ],
        short_names=["app"],
        categories=["all"],
        crd_annotations=_APPROVAL,
        access=access,
        component="application-controller",
    )


def _records(properties: Json, *required: str) -> Json:
    return schemas.list_of(schemas.record(properties, *required))


def _spec() -> Json:
    expression = schemas.strings("key", "operator") | {"values": schemas.list_of(schemas.STRING)}
    selector = {
        "matchLabels": schemas.map_of(schemas.STRING),
        "matchExpressions": _records(expression, "key", "operator"),
    }
    return schemas.record(
        {
            "componentKinds": _records(schemas.strings("group", "kind"), "group", "kind"),
            "selector": schemas.record(selector),
            "addOwnerRef": schemas.BOOLEAN,
            "assemblyPhase": schemas.STRING,
            "descriptor": _descriptor(),
            "info": _records(
                schemas.strings("name", "type", "value") | {"valueFrom": _value_source()}
            ),
        }
    )


def _descriptor() -> Json:
    contacts = _records(schemas.strings("name", "url", "email"))
    return schemas.record(
        {
            **schemas.strings("type", "version", "description", "notes"),
            "keywords": schemas.list_of(schemas.STRING),
            "icons": _records(schemas.strings("src", "size", "type"), "src"),
            "maintainers": contacts,
            "owners": contacts,
            "links": _records(schemas.strings("description", "url")),
        }
    )


def _value_source() -> Json:
    target = schemas.strings(
        "apiVersion", "kind", "namespace", "name", "uid", "resourceVersion", "fieldPath"
    )
    endpoint = target | schemas.strings("path", "protocol")
    return schemas.record(
        {
            "type": schemas.STRING,
            "secretKeyRef": schemas.record(target | schemas.strings("key")),
            "configMapKeyRef": schemas.record(target | schemas.strings("key")),
            "serviceRef": schemas.record(endpoint | {"port": schemas.INT32}),
            "ingressRef": schemas.record(endpoint | schemas.strings("host")),
        }
    )


def _status() -> Json:
    times = {"lastUpdateTime": schemas.TIME, "lastTransitionTime": schemas.TIME}
    condition = schemas.strings("type", "status", "reason", "message") | times
    return schemas.record(
        {
            "observedGeneration": schemas.INT64,
            "componentsReady": schemas.STRING,
            "components": _records(schemas.strings("group", "kind", "name", "status", "link")),
            "conditions": _records(condition, "status", "type"),
        }
    )
