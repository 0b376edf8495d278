"""Kubeflow's TFJob, with the names, labels and variables that training-operator v1 gives it."""

from collections.abc import Mapping, Sequence

import jobmuster
from jobmuster import (
    Health,
    Json,
    Kind,
    Option,
    Plan,
    PodSet,
    RankOrdering,
    View,
    hookimpl,
    schemas,
)
from jobmuster_tfjob import roles
from jobmuster_tfjob.tf_config import CLUSTER_DOMAIN, add_tf_config

TFJOB = jobmuster.Resource("kubeflow.org/v1", "TFJob", "tfjobs")

FRAMEWORK = jobmuster.Framework(
    resource=TFJOB,
    label_prefix="training.kubeflow.org",
    operator_name="tfjob-controller",
    container="tensorflow",
    port_name="tfjob-port",
    default_port=2222,
    managed_by=("kubeflow.org/training-operator", "kueue.x-k8s.io/multikueue"),
    counter_prefix="training_operator_jobs",
    counter_labels={"framework": "tensorflow"},
    has_succeeded=roles.has_succeeded,
    is_running=roles.is_running,
    is_master=roles.is_master,
    tolerates_failure=roles.tolerates_failure,
    validate=roles.validate,
    configure=add_tf_config,
)


@hookimpl
def jobmuster_options() -> Sequence[Option]:
    return [*jobmuster.JOB_OPTIONS, CLUSTER_DOMAIN]


@hookimpl
def jobmuster_kinds(options: Mapping[str, str]) -> Sequence[Kind]:
    spec = schemas.with_rule(
        schemas.record({"successPolicy": schemas.STRING, "enableDynamicWorker": schemas.BOOLEAN}),
        f"!('Chief' in self.{roles.SPECS} && 'Master' in self.{roles.SPECS})",
        f"{roles.SPECS} may have a Chief or a Master, not both",
    )
    return [jobmuster.job_kind(FRAMEWORK, options, spec, replica_specs=roles.SPECS)]


@hookimpl
def jobmuster_podsets(obj: Json) -> Sequence[PodSet]:
    return jobmuster.replica_podsets(FRAMEWORK, obj, roles.SPECS, roles.ROLES)


@hookimpl
def jobmuster_rank_ordering(podsets: Sequence[PodSet]) -> Sequence[RankOrdering]:
    names = [podset.name for podset in podsets]
    ordered = [n for n in roles.RANK_ORDER if n in names] + sorted(set(names) - roles.KNOWN)
    return [RankOrdering(name, FRAMEWORK.label("replica-index")) for name in ordered]


@hookimpl
def jobmuster_plan(obj: Json, view: View) -> Plan:
    return jobmuster.plan_job(FRAMEWORK, obj, view)


@hookimpl
def jobmuster_health(obj: Json) -> Health:
    return jobmuster.job_health(obj)
