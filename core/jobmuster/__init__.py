"""The public plugin API. Whatever is not exported here may change in any release."""

from jobmuster.api import schemas
from jobmuster.api.fields import Field, InvalidSpec
from jobmuster.api.health import Health, HealthState
from jobmuster.api.hooks import hookimpl
from jobmuster.api.kinds import Column, Counter, Kind, Option, Owned
from jobmuster.api.plan import Child, Event, OnChange, Plan, Refusal
from jobmuster.api.podsets import PodSet, RankOrdering
from jobmuster.api.resources import POD, SERVICE, Json, Resource
from jobmuster.api.view import View
from jobmuster.lifecycle.declaration import JOB_OPTIONS, job_kind
from jobmuster.lifecycle.framework import Framework, Job, Tally
from jobmuster.lifecycle.planner import plan_job
from jobmuster.lifecycle.spec import replica_podsets
from jobmuster.lifecycle.status import job_health

__all__ = [
    "JOB_OPTIONS",
    "POD",
    "SERVICE",
    "Child",
    "Column",
    "Counter",
    "Event",
    "Field",
    "Framework",
    "Health",
    "HealthState",
    "InvalidSpec",
    "Job",
    "Json",
    "Kind",
    "OnChange",
    "Option",
    "Owned",
    "Plan",
    "PodSet",
    "RankOrdering",
    "Refusal",
    "Resource",
    "Tally",
    "View",
    "hookimpl",
    "job_health",
    "job_kind",
    "plan_job",
    "replica_podsets",
    "schemas",
]
