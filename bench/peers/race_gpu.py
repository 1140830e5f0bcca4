"""Times the JAX race laid out for a GPU, and prints a line for each layout. Takes a checkpoint of
configs/runner-ga.yaml, whose 1,024 individuals play 1,024 races each, all at once."""

import statistics
import sys
import time
from functools import partial

from race_jax import network, race  # isort: skip  # It configures JAX.

import h5py
import jax
import jax.numpy as jnp
from jax import Array

RACES = 1024


def steps(genes: Array, keys: Array, shared: bool, unroll: int) -> Array:
    one = partial(race, network(genes), genes.shape[1], shared, unroll=unroll)
    return jax.vmap(one)(keys).steps.sum()


def rate(genes: Array, shared: bool, unroll: int) -> float:
    """The median of seven turns, after one that compiles."""
    compiled = jax.jit(partial(steps, shared=shared, unroll=unroll))
    keys = jax.random.split(jax.random.key(0), RACES)
    rates = []
    for _ in range(8):
        began = time.perf_counter()
        rates.append(int(compiled(genes, keys)) / (time.perf_counter() - began))
    return statistics.median(rates[1:])


def main(checkpoint: str) -> None:
    with h5py.File(checkpoint) as file:
        genes = jnp.asarray(file["learner/population"][:]).T
    print(f"JAX {jax.__version__} on {jax.devices()[0].device_kind}")
    for shared in (False, True):
        for unroll in (1, 4):
            rivals = "moved once for all individuals" if shared else "in every race"
            millions = rate(genes, shared, unroll) / 1e6
            print(f"pace-setters {rivals}, {unroll} ticks a turn: {millions:,.0f} M steps/s")


if __name__ == "__main__":
    main(*sys.argv[1:])
