"""How each component of a running wrapper stands, and which pods are whose."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from attrs import Factory, define

from jobmuster import (
    POD,
    Health,
    HealthState,
    InvalidSpec,
    Json,
    controller_of,
    is_terminating,
    labels_of,
    phase_of,
    ran_to_success,
)
from jobmuster_appwrapper.components import Component
from jobmuster_appwrapper.names import COMPONENT_LABEL
from jobmuster_appwrapper.wrapper import Wrapper

SUCCEEDED = "Succeeded"
"""A component's condition. It outlasts a job that deletes itself when it is done."""


@define
class Standing:
    component: Component
    is_missing: bool
    health: Health | None
    """None if the kind gives no verdict, so that its pods must be counted."""
    has_podsets: bool
    expected: int
    pods: list[Json] = Factory(list)

    def is_in(self, state: HealthState) -> bool:
        return self.health is not None and self.health.state is state

    @property
    def is_pod(self) -> bool:
        return self.component.resource_among([POD]) is not None


def pods_in(standings: Iterable[Standing], *phases: str) -> list[Json]:
    """A pod under deletion counts only if it had succeeded: any later end is not its own doing."""
    return [
        pod
        for standing in standings
        for pod in standing.pods
        if phase_of(pod) in phases and (not is_terminating(pod) or ran_to_success(pod))
    ]


def take_census(wrapper: Wrapper) -> list[Standing]:
    standings = [_standing(wrapper, component) for component in wrapper.components]
    if homes := [standing for standing in standings if standing.has_podsets]:
        for pod in wrapper.view.labelled(POD):
            _home_of(pod, homes).pods.append(pod)
    return standings


def _standing(wrapper: Wrapper, component: Component) -> Standing:
    resource, live = component.resource_among(wrapper.watched), wrapper.live(component)
    departed = wrapper.view.departed(resource) if resource else ()
    last = live or next((o for o in departed if o["metadata"]["name"] == component.name), None)
    health = None
    if wrapper.status.of(component).holds(SUCCEEDED):
        health = Health(HealthState.SUCCEEDED)
    elif last:
        with suppress(InvalidSpec):
            health = wrapper.view.health(last)
    # The stored podsets, since only those were labelled if upstream deployed the component.
    podsets = wrapper.status.entry(component)["podSets"]
    return Standing(
        component,
        # Of a kind that is not watched, absence proves nothing.
        is_missing=resource is not None and (live is None or is_terminating(live)),
        health=health,
        has_podsets=bool(podsets),
        expected=sum(podset.get("replicas", 1) for podset in podsets),
    )


def _home_of(pod: Json, homes: Sequence[Standing]) -> Standing:
    """Pods that upstream deployed lack our label, but are named after their components."""
    label = labels_of(pod).get(COMPONENT_LABEL)
    maker = controller_of(pod) or {}

    def likeness(home: Standing) -> tuple[bool, bool, int]:
        component = home.component
        return (
            label == str(component.index),
            (maker.get("kind"), maker.get("name")) == (component.kind, component.name),
            len(component.name) if pod["metadata"]["name"].startswith(component.name) else 0,
        )

    return homes[0] if len(homes) == 1 else max(homes, key=likeness)
