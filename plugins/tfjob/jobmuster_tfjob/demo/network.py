"""The demo's model, and one step of its training on all replicas.

Every task draws its own examples, and the gradients are averaged over all tasks at each step.
"""

from typing import Any

import tensorflow as tf

FEATURES = 4
HIDDEN = 32
BATCH = 4096
LEARNING_RATE = 0.005


def initial_weights() -> list[Any]:
    return [
        tf.Variable(tf.random.stateless_normal([FEATURES, HIDDEN], seed=[0, 0], stddev=0.5)),
        tf.Variable(tf.zeros([HIDDEN])),
        tf.Variable(tf.zeros([HIDDEN, 1])),
    ]


def train_step(strategy: Any, weights: list[Any]) -> Any:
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
