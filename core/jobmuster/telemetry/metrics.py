"""The Prometheus metrics of one process."""

import prometheus_client as prometheus

from jobmuster.api.kinds import Counter


class Metrics:
    def __init__(self) -> None:
        prometheus.disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=self.registry)
        self._counters: dict[str, prometheus.Counter] = {}

    def count(self, counter: Counter, namespace: str) -> None:
        labels = {counter.namespace_label: namespace, **counter.labels}
        if counter.name not in self._counters:
            self._counters[counter.name] = prometheus.Counter(
                counter.name, counter.help, sorted(labels), registry=self.registry
            )
        self._counters[counter.name].labels(**labels).inc()

    def exposition(self) -> bytes:
        return prometheus.generate_latest(self.registry)
