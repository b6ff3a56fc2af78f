"""The kernels that XLA makes for a small network's gradient, a sort and a scan.

Run it with the environment that tests/gpu/frameworks_test.cc sets.
"""

import importlib

import jax
import jax.numpy as jnp
import numpy as np
from workloads import main, random, verify


def loss(weights, inputs):
    hidden = jnp.tanh(inputs @ weights[0])
    return -jnp.mean(jnp.diagonal(jax.nn.log_softmax(hidden @ weights[1])))


@jax.jit
def compute(weights, inputs):
    return {
        "gradient": jnp.stack(jax.grad(loss)(weights, inputs)),
        "sorted": jnp.sort(inputs, axis=1),
        "scan": jnp.cumsum(inputs, axis=1),
    }


def network():
    size = 256
    weights = [random(size, size, seed=seed) / 16 for seed in (1, 2)]
    actual, expected = (
        compute(*jax.device_put((weights, random(size, size)), jax.devices(kind)[0]))
        for kind in ("gpu", "cpu")
    )
    for name, result in actual.items():
        verify(
            name,
            np.asarray(result),
            np.asarray(expected[name]),
            1e-2,
            repeatable=name != "gradient",
        )


# JAX without a GPU plugin counts as a missing package.
importlib.import_module("jax_plugins")

jax.config.update("jax_platforms", "cuda,cpu")
main({"network": network})
