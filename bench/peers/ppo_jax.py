"""PPO on CartPole, all in one jitted JAX function. Takes a task, a seed, a case of ppo_settings,
`solve` or `rate`, and a count of XLA's CPU devices.

With one device XLA shares each matrix product among the cores. With two, each plays half of the
worlds and then trains one of the two networks, so they never wait for each other between updates.
"""

import sys
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
import ppo_settings as shared
from jax import Array, lax
from ppo_settings import Settings
from referee import EPISODES, Referee

MAX_TICKS = 500
Network = list[tuple[Array, Array]]


class Worlds(NamedTuple):
    state: Array  # [4][world]
    ticks: Array


def first_state(key: Array, count: int) -> Array:
    return jax.random.uniform(key, (4, count), minval=-0.05, maxval=0.05)


def advance(state: Array, choice: Array) -> tuple[Array, Array]:
    """Gives the next state, and whether the pole has fallen or the cart has left the track."""
    position, speed, angle, spin = state
    sine, cosine = jnp.sin(angle), jnp.cos(angle)
    push = (20.0 * choice - 10.0 + 0.05 * spin * spin * sine) / 1.1
    turn = (9.8 * sine - push * cosine) / (0.5 * (4 / 3 - 0.1 * cosine * cosine / 1.1))
    state = state + 0.02 * jnp.stack([speed, push - 0.05 * turn * cosine / 1.1, spin, turn])
    return state, (jnp.abs(state[0]) > 2.4) | (jnp.abs(state[2]) > shared.SENSE_RANGES[2])


def senses_of(state: Array) -> Array:
    return state.T / jnp.array(shared.SENSE_RANGES)


def make_network(key: Array, width: int, last_gain: float) -> Network:
    """The value network has two outputs too, so that both have one shape."""
    sizes, gains = (4, width, width, 2), (2**0.5, 2**0.5, last_gain)
    return [
        (jax.nn.initializers.orthogonal(gain)(own, (rows, columns)), jnp.zeros(columns))
        for own, gain, rows, columns in zip(jax.random.split(key, 3), gains, sizes, sizes[1:])
    ]


def forward(network: Network, units: Array) -> Array:
    for weights, bias in network[:-1]:
        units = jnp.tanh(units @ weights + bias)
    return units @ network[-1][0] + network[-1][1]


def collect(horizon: int, networks: Any, worlds: Worlds, key: Array) -> tuple[Worlds, Array]:
    """Gives a row for each step: senses, choice, its log chance, advantage and return."""
    policy, value = networks
    count = len(worlds.ticks)
    keys = jax.random.split(key)
    draws = jax.random.uniform(keys[0], (horizon, count))
    starts = first_state(keys[1], horizon * count).reshape(4, horizon, count).swapaxes(0, 1)

    def step(now: Worlds, given: Any) -> tuple[Worlds, Any]:
        draw, start = given
        senses = senses_of(now.state)
        logs = jax.nn.log_softmax(forward(policy, senses))
        choice = draw < jnp.exp(logs[:, 1])
        state, fallen = advance(now.state, choice)
        timed_out = now.ticks + 1 >= MAX_TICKS
        over = fallen | timed_out
        after = Worlds(jnp.where(over, start, state), jnp.where(over, 0, now.ticks + 1))
        return after, (senses, choice, jnp.where(choice, logs[:, 1], logs[:, 0]), fallen, over)

    worlds, (senses, choices, logs, fallen, over) = lax.scan(step, worlds, (draws, starts))
    seen = jnp.concatenate([senses.reshape(-1, 4), senses_of(worlds.state)])
    values = forward(value, seen)[:, 0].reshape(horizon + 1, count)
    # Rewards are scaled so that values end near 1. A time-out counts on its last value.
    ahead = jnp.where(fallen, 0, jnp.where(over, values[:-1], values[1:]))
    errors = 1 - shared.DISCOUNT + shared.DISCOUNT * ahead - values[:-1]

    def back(later: Array, given: Any) -> tuple[Array, Array]:
        advantage = given[0] + jnp.where(given[1], 0, shared.DISCOUNT * shared.LAMBDA * later)
        return advantage, advantage

    _, advantages = lax.scan(back, jnp.zeros(count), (errors, over), reverse=True)
    rest = jnp.stack([choices, logs, advantages, advantages + values[:-1]], -1)
    return worlds, jnp.concatenate([senses, rest], -1).reshape(-1, 8)


def loss(network: Network, rows: Array, is_policy: Any, entropy: Array) -> Array:
    outputs = forward(network, rows[:, :4])
    logs = jax.nn.log_softmax(outputs)
    ratio = jnp.exp(jnp.where(rows[:, 4] > 0, logs[:, 1], logs[:, 0]) - rows[:, 5])
    clipped = jnp.clip(ratio, 1 - shared.CLIP, 1 + shared.CLIP)
    gain = jnp.minimum(ratio * rows[:, 6], clipped * rows[:, 6])
    own = entropy * (jnp.exp(logs) * logs).sum(-1) - gain
    return jnp.where(is_policy, own, 0.5 * (outputs[:, 0] - rows[:, 7]) ** 2).mean()


def learn(case: Settings, batches: Array, share: Array, is_policy: Any, learner: Any) -> Any:
    def update(now: Any, rows: Array) -> tuple[Any, None]:
        network, moments = now
        gradient = jax.grad(loss)(network, rows, is_policy, share * shared.ENTROPY)
        change, moments = optax.scale_by_adam().update(gradient, moments)
        rate = share * case.learning_rate
        return (jax.tree.map(lambda old, by: old - rate * by, network, change), moments), None

    return lax.scan(update, learner, batches)[0]


def batches_of(case: Settings, rows: Array, key: Array) -> Array:
    """Each epoch's order is a random affine map, since XLA's shuffle sorts, which is slow."""
    advantages = rows[:, 6]
    rows = rows.at[:, 6].set((advantages - advantages.mean()) / (advantages.std() + 1e-6))
    stride, offset = jax.random.bits(key, (2, case.epochs, 1))
    order = (jnp.arange(case.steps, dtype=jnp.uint32) * (stride | 1) + offset) % case.steps
    return rows[order.reshape(-1, case.batch)]


def iterate_alone(case: Settings, learners: Any, worlds: Worlds, key: Array, share: Array) -> Any:
    keys = jax.random.split(key, 3)
    worlds, rows = collect(case.horizon, [each[0] for each in learners], worlds, keys[0])
    train = partial(learn, case, batches_of(case, rows, keys[1]), share)
    return (train(True, learners[0]), train(False, learners[1])), worlds, keys[2]


def iterate_paired(case: Settings, learner: Any, worlds: Worlds, key: Array, share: Array) -> Any:
    keys = jax.random.split(key, 3)
    both = lax.all_gather(learner[0], "pair")
    networks = [jax.tree.map(itemgetter(number), both) for number in (0, 1)]
    worlds, rows = collect(case.horizon, networks, worlds, keys[0])
    batches = batches_of(case, lax.all_gather(rows, "pair", tiled=True), keys[1])
    return learn(case, batches, share, lax.axis_index("pair") == 0, learner), worlds, keys[2]


def mean_return(policy: Network) -> Array:
    def step(now: Any, _: None) -> tuple[Any, Array]:
        state, fallen = advance(now[0], forward(policy, senses_of(now[0])).argmax(-1))
        return (state, now[1] & ~fallen), now[1].mean()

    start = first_state(jax.random.key(1_000_000), EPISODES), jnp.ones(EPISODES, bool)
    return lax.scan(step, start, None, MAX_TICKS)[1].sum()


class Trainer:
    def __init__(self, case: Settings, seed: int, paired: bool) -> None:
        self.case, self.paired, self.iteration = case, paired, 0
        self.state = jax.jit(self.start)(jax.random.key(seed))
        self.step: Any = jax.jit(partial(iterate_alone, case))
        if paired:
            self.step = jax.pmap(partial(iterate_paired, case), "pair", in_axes=(0, 0, 0, None))

    def start(self, key: Array) -> Any:
        case, keys = self.case, jax.random.split(key, 5)
        networks = [make_network(keys[i], case.width, gain) for i, gain in enumerate((0.01, 1.0))]
        learners = tuple((each, optax.scale_by_adam().init(each)) for each in networks)
        worlds = Worlds(first_state(keys[2], case.worlds), jnp.zeros(case.worlds, int))
        if not self.paired:
            return learners, worlds, keys[3]
        halves = jax.tree.map(lambda part: jnp.stack(jnp.split(part, 2, -1)), worlds)
        return jax.tree.map(lambda *parts: jnp.stack(parts), *learners), halves, keys[3:]

    def iterate(self) -> int:
        share = shared.rate_share(self.iteration)
        self.state = jax.block_until_ready(self.step(*self.state, share))
        self.iteration += 1
        return self.case.steps

    def mean_return(self) -> float:
        learners = jax.device_get(self.state[0])
        policy = jax.tree.map(itemgetter(0), learners) if self.paired else learners[0]
        return float(jax.jit(mean_return)(policy[0]))


def main(task: str, seed: str, case: str, goal: str, devices: str) -> None:
    jax.config.update("jax_num_cpu_devices", int(devices))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    jax.config.update("jax_persistent_cache_min_entry_size_bytes", -1)
    trainer = Trainer(shared.CASES[case], int(seed), devices == "2")
    if goal == "rate":
        shared.print_rate(trainer.iterate)
        return
    referee = Referee(task)
    for _ in range(shared.COOLING_ITERATIONS):
        trainer.iterate()
        referee.check(trainer.mean_return)


if __name__ == "__main__":
    main(*sys.argv[1:])
