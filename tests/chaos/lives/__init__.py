"""A whole life of each kind: create, run, pod failure, edit, suspend, finish, delete."""

from tests.chaos.lives.application import app
from tests.chaos.lives.appwrapper import wrapper, wrapper_of
from tests.chaos.lives.common import CONTROLLERS, HOST, SHARED_NODES, node
from tests.chaos.lives.sedna import federated_job, inference_service
from tests.chaos.lives.tfjob import gang_job, placed_job, plain_job

__all__ = ["CONTROLLERS", "HOST", "LIVES", "SHARED_NODES", "node", "wrapper_of"]

LIVES = [plain_job, gang_job, placed_job, wrapper, federated_job, inference_service, app]
