"""Passing a job's trace on to its children.

This is done after a child's description has been hashed, so tracing never makes one outdated.
"""

from collections.abc import Callable
from contextlib import suppress

from jobmuster.api.fields import Field, InvalidSpec
from jobmuster.api.objects import annotations_of
from jobmuster.api.resources import Json
from jobmuster.api.view import Describer
from jobmuster.telemetry.activity import new_id
from jobmuster.telemetry.spans import TRACEPARENT, Context
from jobmuster.timeline.pods import POD_SPAN

VARIABLE = "TRACEPARENT"


def propagate(
    describer: Describer,
    is_reconciled: Callable[[Json], object],
    job: Context,
    is_on: bool,
    child: Json,
) -> None:
    """Edits a child that is about to be written."""
    if is_reconciled(child):
        # Even while tracing is off, so that it joins the trace whenever that is turned on.
        _annotate(child, TRACEPARENT, str(job))
    elif is_on and child["kind"] == "Pod":
        own = str(Context(job.trace_id, new_id(), job.is_sampled))
        _annotate(child, POD_SPAN, own)
        _tell(child, own)
    elif is_on and child["kind"] != "Service":
        # Pods made from one template share its variables, so their code's spans go under the job.
        with suppress(InvalidSpec):
            for podset in describer.podsets(child):
                _tell(Field(child).at(podset.path).mapping(), str(job))


def _annotate(child: Json, key: str, context: str) -> None:
    child["metadata"]["annotations"] = {**annotations_of(child), key: context}


def _tell(template: Json, context: str) -> None:
    """The variable goes first, so that a framework's own stay last. A user's own is kept."""
    # A malformed template is for the API server to refuse.
    with suppress(AttributeError, KeyError, TypeError):
        for key in ("initContainers", "containers"):
            for container in template["spec"].get(key) or ():
                variables = container.get("env") or []
                if all(variable.get("name") != VARIABLE for variable in variables):
                    container["env"] = [{"name": VARIABLE, "value": context}, *variables]
