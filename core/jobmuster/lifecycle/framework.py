"""What a framework tells the shared job life cycle, and what it is told in return."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from attrs import field, frozen

from jobmuster.api.kinds import Counter
from jobmuster.api.objects import dig
from jobmuster.api.podsets import PodSet
from jobmuster.api.resources import Json, Resource


@frozen
class Tally:
    """How the replicas of one podset stand."""

    active: int = 0
    failed: int = 0
    succeeded: frozenset[int] = frozenset()
    """The indexes that ran to success, whether or not their pods still exist."""


@frozen(kw_only=True)
class Job:
    """A valid job, as a framework's rules see it. Podsets go by their lower-case names."""

    framework: "Framework"
    obj: Json
    podsets: Mapping[str, PodSet]
    options: Mapping[str, str]
    tallies: Mapping[str, Tally] = field(factory=dict)

    @property
    def name(self) -> str:
        return str(self.obj["metadata"]["name"])

    @property
    def namespace(self) -> str:
        return str(self.obj["metadata"]["namespace"])

    def tally(self, podset: str) -> Tally:
        return self.tallies.get(podset) or Tally()

    def has_completed(self, podset: str) -> bool:
        """Whether the job has this podset and all of its replicas have succeeded."""
        if podset not in self.podsets:
            return False
        return len(self.tally(podset).succeeded) >= self.podsets[podset].count

    def replica_name(self, podset: str, index: int) -> str:
        """The name of a replica's pod and of its service."""
        return f"{self.name}-{podset}-{index}"

    @cached_property
    def replica_names(self) -> Mapping[str, Sequence[str]]:
        return {
            name: [self.replica_name(name, index) for index in range(podset.count)]
            for name, podset in self.podsets.items()
        }

    @cached_property
    def ports(self) -> Mapping[str, int]:
        """The port on which each podset's replicas serve their peers."""
        framework = self.framework
        return {
            name: next(
                (
                    port["containerPort"]
                    for port in framework.main_container(podset.template).get("ports") or []
                    if port.get("name") == framework.port_name
                ),
                framework.default_port,
            )
            for name, podset in self.podsets.items()
        }


def _is_any_active(job: Job) -> bool:
    return any(tally.active for tally in job.tallies.values())


@frozen(kw_only=True)
class Framework:
    """A kind of job whose replicas are pods, each behind a headless service of its own name."""

    resource: Resource
    label_prefix: str
    """Children are labelled `<prefix>/job-name`, `operator-name`, `replica-type` and so on."""
    operator_name: str
    """The value of the `operator-name` label, and the source of events."""
    container: str
    """The container that does the work. Every template must have it."""
    port_name: str
    default_port: int
    managed_by: Sequence[str] = ()
    """The values allowed in `runPolicy.managedBy`. The first one means this controller."""
    counter_prefix: str = "jobmuster_jobs"
    counter_labels: Mapping[str, str] = field(factory=dict)

    has_succeeded: Callable[[Job], bool]
    is_running: Callable[[Job], bool] = _is_any_active
    is_master: Callable[[Job, str, int], bool] = lambda job, podset, index: False
    """Whether a replica gets the label `<prefix>/job-role: master`."""
    tolerates_failure: Callable[[Job, str], bool] = lambda job, podset: False
    """Whether the job goes on when a pod of this podset fails under the policy Never."""
    validate: Callable[[Job], None] = lambda job: None
    """Raises InvalidSpec for whatever the shared checks do not cover."""
    configure: Callable[[Job, str, int, Json], None] = lambda job, podset, index, pod: None
    """Edits a replica's new pod in place, typically to tell it about its peers."""

    def is_managed(self, obj: Json) -> bool:
        return dig(obj, "spec", "runPolicy", "managedBy") in (None, *self.managed_by[:1])

    def label(self, name: str) -> str:
        return f"{self.label_prefix}/{name}"

    def main_container(self, pod: Json) -> Json:
        """The working container of a pod or of a valid template."""
        containers: list[Json] = pod["spec"]["containers"]
        return next(c for c in containers if c["name"] == self.container)

    def counter(self, transition: str) -> Counter:
        return Counter(
            f"{self.counter_prefix}_{transition}_total",
            f"Jobs counted as {transition}.",
            self.counter_labels,
            namespace_label="job_namespace",
        )
