"""evosax with gymnax. Takes a task, a seed, and `example` for the settings of evosax's own
reinforcement learning example, or `small` for a network, a strategy and sizes like Stampede's."""

import sys
from typing import Any

import jax
import optax
from evosax import algorithms
from evosax.problems import GymnaxProblem
from evosax.problems.networks import MLP, categorical_output_fn
from jax import Array
from referee import EPISODES, Referee

CHOICES = {"CartPole-v1": 2, "MountainCar-v0": 3}


def greedy(scores: Array, _key: Array) -> Array:
    return scores.argmax(-1)


def make_search(task: str, settings: str, solution: Any) -> Any:
    if settings == "example":
        return algorithms.SNES(128, solution, optimizer=optax.adam(0.01))
    if task == "CartPole-v1":
        spread = optax.constant_schedule(0.1)
        return algorithms.Open_ES(64, solution, optimizer=optax.adam(0.05), std_schedule=spread)
    return algorithms.CMA_ES(64, solution)


def main(task: str, seed: str, settings: str) -> None:
    # The defaults would leave quick compilations out of the cache.
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    jax.config.update("jax_persistent_cache_min_entry_size_bytes", -1)
    referee = Referee(task)
    example = settings == "example"
    layers = ((64, 64) if example else (16,)) + (CHOICES[task],)
    policy = MLP(layers, output_fn=categorical_output_fn if example else greedy)
    problem = GymnaxProblem(task, policy, num_rollouts=16 if example else 4)
    keys = jax.random.split(jax.random.key(int(seed)), 4)
    solution = problem.sample(keys[0])
    search = make_search(task, settings, solution)
    state, norms = search.init(keys[1], solution, search.default_params), problem.init(keys[2])
    # With weak types, the second generation would be compiled again.
    state, norms = jax.tree.map(lambda leaf: jax.numpy.array(leaf, leaf.dtype), (state, norms))

    def generation(state: Any, norms: Any, number: int) -> tuple[Any, Any]:
        ask, play, tell = jax.random.split(jax.random.fold_in(keys[3], number), 3)
        population, state = search.ask(ask, state, search.default_params)
        returns, norms, _ = problem.eval(play, population, norms)
        return search.tell(tell, population, -returns, state, search.default_params)[0], norms

    compiled = jax.jit(generation)
    judges: list[Any] = []

    def mean_return() -> float:
        if not judges:
            judges.append(GymnaxProblem(task, MLP(layers, output_fn=greedy), num_rollouts=EPISODES))
        both = (search.get_mean(state), search._unravel_solution(state.best_solution))
        nominees = jax.tree.map(lambda *leaves: jax.numpy.stack(leaves), *both)
        return float(judges[0].eval(jax.random.key(1_000_000), nominees, norms)[0].max())

    for number in range(10_000):
        state, norms = jax.block_until_ready(compiled(state, norms, number))
        referee.check(mean_return)


if __name__ == "__main__":
    main(*sys.argv[1:])
