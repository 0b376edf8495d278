from jobmuster import find_condition

LABELS = {"app": "shop"}


def application(*kinds, name="shop", labels=None, annotations=None, **spec):
    """Kinds are written as `group:Kind`."""
    entries = [dict(zip(("group", "kind"), kind.split(":"), strict=True)) for kind in kinds]
    spec = {"selector": {"matchLabels": LABELS}, "componentKinds": entries, **spec}
    return {
        "apiVersion": "app.k8s.io/v1beta1",
        "kind": "Application",
        "metadata": {"name": name, "labels": labels or {}, "annotations": annotations or {}},
        "spec": {key: value for key, value in spec.items() if value is not None},
    }


def component(kind, name, api_version="v1", labels=LABELS, **fields):
    metadata = {"name": name, "labels": labels}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def service(name, **fields):
    return component("Service", name, spec={"clusterIP": "None"}, **fields)


def verdict(app, condition_type="Ready"):
    condition = find_condition(app, condition_type) or {}
    return condition.get("status"), condition.get("reason")


def listed(app):
    entries = app.get("status", {}).get("components", ())
    return {f"{entry['kind']}/{entry['name']}": entry["status"] for entry in entries}
