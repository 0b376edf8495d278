"""Fits a small network to synthetic data under MultiWorkerMirroredStrategy.

All that a task knows of its peers comes from TF_CONFIG, and of its trace from TRACEPARENT. The
loop is written out because Keras 3's `fit` does not work under this strategy.
"""

import argparse
import os
import time

from opentelemetry import context, propagate, trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor


def main() -> None:
    parser = argparse.ArgumentParser(description="Train on synthetic data, as TF_CONFIG says.")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--pause", type=float, default=0.02, help="seconds to rest after each step")
    parser.add_argument("--every", type=int, default=10, help="steps between reports and saves")
    parser.add_argument("--checkpoints", metavar="DIR", help="shared by all tasks; resumes from it")
    options = parser.parse_args()

    span = _join_trace().start_as_current_span
    with span("import TensorFlow"):
        import tensorflow as tf

        from jobmuster_tfjob.demo import network
    with span("meet the peers"):
        strategy = tf.distribute.MultiWorkerMirroredStrategy()
        with strategy.scope():
            weights = network.initial_weights()
    is_chief = strategy.extended.should_checkpoint
    train_step = network.train_step(strategy, weights)
    print(f"training as one of {strategy.num_replicas_in_sync} replicas", flush=True)

    done = tf.Variable(0)
    checkpoint = tf.train.Checkpoint(done=done, weights=weights)
    saves = None
    if options.checkpoints:
        saves = tf.train.CheckpointManager(checkpoint, options.checkpoints, max_to_keep=2)
        # All read the same one: the chief saves only after a step, which needs every task.
        if saves.restore_or_initialize():
            print(f"resumed from step {int(done)}", flush=True)

    with span("train"):
        for step in range(int(done) + 1, options.steps + 1):
            loss = float(train_step(tf.constant(step)))
            if is_chief and (step in (1, options.steps) or step % options.every == 0):
                if saves:
                    done.assign(step)
                    saves.save(step)
                print(f"step {step}/{options.steps} loss {loss:.4f}", flush=True)
            time.sleep(options.pause)


def _join_trace() -> trace.Tracer:
    """Puts this process's spans under its pod's. The SDK does not read TRACEPARENT by itself."""
    provider = TracerProvider()
    if os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT"):
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    context.attach(propagate.extract({"traceparent": os.environ.get("TRACEPARENT", "")}))
    return provider.get_tracer("demo")


if __name__ == "__main__":
    main()
