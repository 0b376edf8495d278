"""A second framework gets the whole life cycle from podsets and a success rule."""

import jobmuster
from jobmuster import HealthState, hookimpl
from jobmuster.runtime.plugins import Plugin
from jobmuster.runtime.registry import Registry
from jobmuster.testing import Simulation

FRAMEWORK = jobmuster.Framework(
    resource=jobmuster.Resource("example.com/v1", "RingJob", "ringjobs"),
    label_prefix="example.com",
    operator_name="ring-controller",
    container="ring",
    port_name="ring",
    default_port=7000,
    has_succeeded=lambda job: job.has_completed("node"),
)


class Ring:
    @hookimpl
    def jobmuster_kinds(self, options):
        spec = jobmuster.schemas.record({})
        return [jobmuster.job_kind(FRAMEWORK, options, spec, replica_specs="roles")]

    @hookimpl
    def jobmuster_podsets(self, obj):
        return jobmuster.replica_podsets(FRAMEWORK, obj, "roles", ["Node"])

    @hookimpl
    def jobmuster_plan(self, obj, view):
        return jobmuster.plan_job(FRAMEWORK, obj, view)

    @hookimpl
    def jobmuster_health(self, obj):
        return jobmuster.job_health(obj)


def test_a_job_is_run_retried_and_cleaned_up_under_its_own_names():
    template = {"spec": {"containers": [{"name": "ring", "image": "ring"}]}}
    job = {
        "apiVersion": "example.com/v1",
        "kind": "RingJob",
        "metadata": {"name": "r"},
        "spec": {
            "roles": {"Node": {"replicas": 2, "restartPolicy": "ExitCode", "template": template}},
            "runPolicy": {"cleanPodPolicy": "All", "ttlSecondsAfterFinished": 5},
        },
    }
    sim = Simulation(job, registry=Registry([Plugin("ring", Ring())]))
    assert sim.pods["r-node-1"]["metadata"]["labels"] == {
        "example.com/operator-name": "ring-controller",
        "example.com/job-name": "r",
        "example.com/replica-type": "node",
        "example.com/replica-index": "1",
    }
    sim.start()
    assert sim.health.state is HealthState.READY
    sim.exit("r-node-0", 137)
    sim.exit("r-node-0")
    sim.exit("r-node-1")
    assert (sim.health.reason, sim.pods) == ("RingJobSucceeded", {})
    assert sim.counts == {
        f"jobmuster_jobs_{n}_total": 1 for n in ("created", "restarted", "successful")
    }
    sim.advance(5)
    assert sim.is_deleted
