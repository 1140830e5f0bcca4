"""Times the JAX race alone and under evosax, and prints JSON. Takes a checkpoint of
configs/runner-ga.yaml, and the champion of that run."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from race_jax import race_networks, race_pace_setter  # isort: skip  # It configures JAX.

import h5py
import jax
import jax.numpy as jnp
from evosax.algorithms import SimpleGA
from jax import Array

BLOCKS = (16, 32, 64)


def races(count: int) -> Array:
    return jax.random.split(jax.random.key(0), count)


def rate(work: Callable[[], Array]) -> float:
    """The median of seven turns, after one that compiles. `work` gives its steps."""
    rates = []
    for _ in range(8):
        began = time.perf_counter()
        rates.append(int(work()) / (time.perf_counter() - began))
    return statistics.median(rates[1:])


def alone(population: Array, block: int, shared: bool) -> float:
    steps = jax.jit(lambda genes, keys: race_networks(genes, keys, block, shared).steps.sum())
    return rate(partial(steps, population, races(64)))


def under_evosax(population: Array, block: int, shared: bool) -> float:
    """Generations of its GA with 16 races each, as in configs/runner-ga.yaml."""
    search = SimpleGA(population_size=len(population), solution=population[0])
    settings = search.default_params
    state = search.init(jax.random.key(1), population, jnp.zeros(len(population)), settings)

    def generation(state: Any, key: Array) -> tuple[Any, Array]:
        ask, play, tell = jax.random.split(key, 3)
        children, state = search.ask(ask, state, settings)
        outcomes = race_networks(children, jax.random.split(play, 16), block, shared)
        state, _ = search.tell(tell, children, -outcomes.reward.mean(1), state, settings)
        return state, outcomes.steps.sum()

    compiled = jax.jit(generation)
    keys = iter(races(16))

    def work() -> Array:
        nonlocal state
        state, steps = compiled(state, next(keys))
        return steps

    work()  # The first state is not yet laid out on the devices, so it compiles apart.
    return rate(work)


def champion_genes(path: str) -> Array:
    with h5py.File(path) as file:
        names = [f"controller/layer_{n}/{part}" for n in (0, 1) for part in ("weights", "bias")]
        return jnp.concatenate([jnp.ravel(file[name][:]) for name in names])


def summary(outcomes: Any) -> dict[str, float]:
    finished = jnp.isfinite(outcomes.time_s)
    return {
        "success_rate": float(outcomes.won.mean()),
        "mean_return": float(outcomes.reward.mean()),
        "finished": float(finished.mean()),
        "time_s": float(outcomes.time_s[finished].mean()),
    }


def main(checkpoint: str, champion: str) -> None:
    with h5py.File(checkpoint) as file:
        population = jnp.asarray(file["learner/population"][:])
    # Each core takes whole blocks, so some individuals may have to play twice.
    count = len(population) + -len(population) % (jax.device_count() * max(BLOCKS))
    population = population[jnp.arange(count) % len(population)]
    copies = jnp.tile(champion_genes(champion), (jax.device_count(), 1))
    result: dict[str, Any] = {
        "pace_setter": summary(jax.jit(race_pace_setter)(races(20000))),
        "champion": summary(race_networks(copies, races(20000), 1, True)),
    }
    for shared in (False, True):
        best, block = max((alone(population, block, shared), block) for block in BLOCKS)
        result["shared" if shared else "separate"] = {
            "alone": best,
            "evosax": under_evosax(population, block, shared),
        }
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
