"""Passing a job's trace on to its children.

This is done after a child's description has been hashed, so tracing never makes one outdated.
"""

from collections.abc import Callable
from contextlib import suppress

from attrs import evolve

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
        _annotate(child, TRACEPARENT, job)
    elif is_on and child["kind"] == "Pod":
        own = evolve(job, span_id=new_id())
        _annotate(child, POD_SPAN, own)
        _tell(Field(child), own)
    elif is_on:
        # Pods made from one template share its variables, so their code's spans go under the job.
        with suppress(InvalidSpec):
            for podset in describer.podsets(child):
                _tell(Field(child).at(podset.path), job)


def _annotate(child: Json, key: str, context: Context) -> None:
    child["metadata"]["annotations"] = {**annotations_of(child), key: str(context)}


def _tell(template: Field, context: Context) -> None:
    """The variable goes first, so that a framework's own stay last. A user's own is kept."""
    # A malformed template is for the API server to refuse.
    with suppress(InvalidSpec):
        for key in ("initContainers", "containers"):
            for container in template["spec"][key].elements():
                variables = [variable.mapping() for variable in container["env"].elements()]
                if all(variable.get("name") != VARIABLE for variable in variables):
                    told = {"name": VARIABLE, "value": str(context)}
                    container.mapping()["env"] = [told, *variables]
