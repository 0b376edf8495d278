"""Fits a small network to synthetic data under MultiWorkerMirroredStrategy.

Every task draws its own examples, and the gradients are averaged over all tasks at each step.
All that it knows of its peers comes from TF_CONFIG. The loop is written out because Keras 3's
`fit` does not work under this strategy.
"""

import argparse
import time
from typing import Any

import tensorflow as tf

FEATURES = 4
HIDDEN = 32
BATCH = 4096
LEARNING_RATE = 0.005


def main() -> None:
    parser = argparse.ArgumentParser(description="Train on synthetic data, as TF_CONFIG says.")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--pause", type=float, default=0.02, help="seconds to rest after each step")
    parser.add_argument("--every", type=int, default=10, help="steps between reports and saves")
    parser.add_argument("--checkpoints", metavar="DIR", help="shared by all tasks; resumes from it")
    options = parser.parse_args()

    strategy = tf.distribute.MultiWorkerMirroredStrategy()
    is_chief = strategy.extended.should_checkpoint
    with strategy.scope():
        weights = _initial_weights()
    train_step = _train_step(strategy, weights)
    print(f"training as one of {strategy.num_replicas_in_sync} replicas", flush=True)

    done = tf.Variable(0)
    checkpoint = tf.train.Checkpoint(done=done, weights=weights)
    saves = None
    if options.checkpoints:
        saves = tf.train.CheckpointManager(checkpoint, options.checkpoints, max_to_keep=2)
        # All read the same one: the chief saves only after a step, which needs every task.
        if saves.restore_or_initialize():
            print(f"resumed from step {int(done)}", flush=True)

    for step in range(int(done) + 1, options.steps + 1):
        loss = float(train_step(tf.constant(step)))
        if is_chief and (step in (1, options.steps) or step % options.every == 0):
            if saves:
                done.assign(step)
                saves.save(step)
            print(f"step {step}/{options.steps} loss {loss:.4f}", flush=True)
        time.sleep(options.pause)


def _initial_weights() -> list[Any]:
    return [
        tf.Variable(tf.random.stateless_normal([FEATURES, HIDDEN], seed=[0, 0], stddev=0.5)),
        tf.Variable(tf.zeros([HIDDEN])),
        tf.Variable(tf.zeros([HIDDEN, 1])),
    ]


def _train_step(strategy: Any, weights: list[Any]) -> Any:
    def on_replica(step: Any) -> Any:
        replica = tf.distribute.get_replica_context().replica_id_in_sync_group
        inputs = tf.random.stateless_normal([BATCH, FEATURES], seed=[step, replica])
        targets = tf.reduce_sum(tf.sin(inputs), axis=1, keepdims=True)
        with tf.GradientTape() as tape:
            predictions = tf.tanh(inputs @ weights[0] + weights[1]) @ weights[2]
            loss = tf.reduce_mean(tf.square(predictions - targets))
        return loss, tape.gradient(loss, weights)

    def everywhere(step: Any) -> Any:
        loss, gradients = strategy.run(on_replica, args=(step,))
        for weight, gradient in zip(weights, gradients, strict=True):
            weight.assign_sub(LEARNING_RATE * strategy.reduce("MEAN", gradient, axis=None))
        return strategy.reduce("MEAN", loss, axis=None)

    return tf.function(everywhere, autograph=False)


if __name__ == "__main__":
    main()
