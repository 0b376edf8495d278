"""A job that shows whether a fault cost it anything."""

import os

from jobmuster.control.owner import read_state
from tests.tfjob.builders import replicas, tfjob
from tests.tfjob.live import LiveJob


class Restarting(LiveJob):
    """Two running workers, and one retry. `proxies` must see all that controllers send."""

    def __init__(self, cluster, *proxies, before_running=lambda: None):
        name = f"job-{os.urandom(3).hex()}"
        # Not `bound`: a fault may last longer than pods do on a node that does not exist.
        workers = replicas(2, "ExitCode", pod={"schedulerName": "none"})
        super().__init__(cluster, tfjob(name, Worker=workers, run_policy={"backoffLimit": 1}))
        self._proxies = proxies
        before_running()
        self.start()
        self.has_counts(Worker={"active": 2})
        self._first = self.uids()

    def fail(self):
        self._failed = self.exit("worker-1", 137)

    def await_successor(self):
        self.pod("worker-1", other_than=self._failed)

    def finish(self):
        """Only the failed pod may have been replaced, once, at the cost of one retry."""
        self.await_successor()
        self.start("worker-1")
        self.exit("worker-0")
        self.reaches("Succeeded")
        assert self.uids()["worker-0"] == self._first["worker-0"]
        assert read_state(self.get())["restarts"] == 1
        posts = [post for proxy in self._proxies for post in proxy.requests("POST", "/pods")]
        assert [p.status for p in posts if self.name in p.body.decode()].count(201) == 3
