"""The reference race in JAX, after docs/tasks/runner.md, with the margin reward.

Every individual meets the same races, so one race is played by a block of individuals at a time,
which then end together. Pace-setters take no notice of the learner, so with `shared` a block's
pace-setters are moved only once: a saving that few tasks allow.
"""

import os
from collections.abc import Callable
from typing import NamedTuple

CORES = len(os.sched_getaffinity(0))
# XLA gives operations this small one thread, so each core is made a device of its own.
os.environ["JAX_NUM_CPU_DEVICES"] = str(CORES)
# A race's whole loop then compiles to one function: ten times as fast as an operation at a time.
os.environ["XLA_FLAGS"] = (
    "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=100000000 "
    "--xla_disable_hlo_passes=cpu-parallel-task-assigner"
)

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
from jax import Array, lax  # noqa: E402

TICK_S = 0.22
MASS_KG = 60.0
RUNNING, FINISHED, OUT = 0, 1, 2
GENES = 7 * 16 + 17 * 5
SENSE_RANGES = [(0, 300), (0, 20), (-250, 250), (0, 10000), (0, 5000), (0, 0.75)]


class Runner(NamedTuple):
    standing: Array
    left_m: Array
    speed_mps: Array
    adp_j: Array
    glycogen_j: Array
    efficiency: Array
    time_s: Array


class Race(NamedTuple):
    tick: Array
    me: Runner  # a value for each individual
    rivals: Runner  # [2][1], or [2][individual]
    deciding_lead_m: Array
    steps: Array


class Outcome(NamedTuple):
    reward: Array
    won: Array
    time_s: Array  # infinite unless it finished
    steps: Array


Policy = Callable[[Runner, Array], Array]


def start(distance_m: Array, adp_j: Array, glycogen_j: Array) -> Runner:
    zero = jnp.zeros_like(adp_j)
    standing = zero.astype(jnp.int32)
    return Runner(standing, zero + distance_m, zero, adp_j, glycogen_j, zero + 0.75, zero + jnp.inf)


def move(old: Runner, effort: Array, tick: Array) -> Runner:
    speed = old.speed_mps
    net = effort - 0.09 * speed - 0.098
    stride = jnp.maximum(speed * TICK_S + net * (0.5 * TICK_S**2), 0)
    demand = effort * jnp.where(effort < 0, -0.2 * MASS_KG, MASS_KG) * stride / old.efficiency
    oxygen = 177777 * 0.0132 * TICK_S / jnp.maximum(speed, 1) ** 2
    released = jnp.minimum(old.glycogen_j, 600 * TICK_S)
    glucose = released + jnp.where(old.glycogen_j < 5000, 88 * TICK_S, 0)
    aerobic = jnp.minimum(demand, jnp.minimum(glucose, oxygen))
    glucose, demand = glucose - aerobic, demand - aerobic
    from_adp = jnp.minimum(demand, old.adp_j)
    demand -= from_adp
    anaerobic = jnp.minimum(demand, glucose)

    adp = old.adp_j - from_adp
    glycogen = old.glycogen_j - released + glucose - anaerobic
    efficiency = jnp.maximum(old.efficiency - 4e-5 * anaerobic, 0.05)
    left = old.left_m - stride
    speed = jnp.maximum(speed + net * TICK_S, 0)
    fault = jnp.where(
        left <= 0,
        (adp + glycogen) * efficiency < 0.1 * MASS_KG * speed**2,
        ((tick + 1) * TICK_S > 3) & (speed < 2),
    )
    standing = jnp.where(fault | (demand > glucose), OUT, jnp.where(left <= 0, FINISHED, RUNNING))
    time_s = jnp.where(standing == FINISHED, (tick + old.left_m / stride) * TICK_S, jnp.inf)
    new = Runner(standing, left, speed, adp, glycogen, efficiency, time_s)
    pairs = zip(new, old, strict=True)
    return Runner(*(jnp.where(old.standing == RUNNING, now, before) for now, before in pairs))


def pace_setter(runner: Runner, _lead_m: Array | None = None) -> Array:
    energy, speed = runner.adp_j + runner.glycogen_j, runner.speed_mps
    low, high = (speed >= 3) & (speed < 5), speed >= 7
    moderate = (energy >= 3000) & (energy < 8000)
    rules = [
        ((energy >= 8000) & (speed < 8), 2),
        (moderate & high, -1),
        (moderate & low, 1),
        ((energy < 3000) & high, -2),
        ((energy < 3000) & low, -1),
        (speed < 3, 1),
    ]
    effort = jnp.zeros_like(speed)
    for fires, wanted in reversed(rules):
        effort = jnp.where(fires, wanted, effort)
    return effort


def network(genes: Array) -> Policy:
    """6-16-5 networks, from genes[gene][individual] in Stampede's order. The sums are spelt out,
    which gives vector loops over the individuals; a product and a sum is three times slower."""
    first = genes[: 7 * 16].reshape(7, 16, -1)
    second = genes[7 * 16 :].reshape(17, 5, -1)

    def act(me: Runner, lead_m: Array) -> Array:
        senses = [me.left_m, me.speed_mps, lead_m, me.adp_j, me.glycogen_j, me.efficiency]
        pairs = zip(senses, SENSE_RANGES, strict=True)
        inputs = jnp.stack([(jnp.clip(x, a, b) - a) * (2 / (b - a)) - 1 for x, (a, b) in pairs])
        hidden = first[6]
        for row in range(6):
            hidden += first[row] * inputs[row]
        hidden = jnp.maximum(hidden, 0)
        scores = second[16]
        for row in range(16):
            scores += second[row] * hidden[row]
        return jnp.argmax(scores, axis=0).astype(jnp.float32) - 2

    return act


def race(policy: Policy, individuals: int, shared: bool, key: Array, unroll: int = 1) -> Outcome:
    """`unroll` ticks pass between looks at whether any race is still live."""
    draws = jax.random.uniform(key, (7,))
    distance_m = 50 + 250 * draws[0]
    adp_j, glycogen_j = 5000 + 5000 * draws[1:4], 3000 + 2000 * draws[4:]
    ones = jnp.ones(individuals)
    copies = jnp.ones(1 if shared else individuals)

    def live(now: Race) -> Array:
        waits = jnp.isinf(now.rivals.time_s.min(0)) & (now.rivals.standing == RUNNING).any(0)
        undecided = waits | jnp.isinf(now.deciding_lead_m)
        return (now.me.standing == RUNNING) | ((now.me.standing == FINISHED) & undecided)

    def tick(now: Race) -> Race:
        me, rivals = now.me, now.rivals
        lead_m = jnp.where(rivals.standing == OUT, 1e6, rivals.left_m).min(0) - me.left_m
        home = jnp.isfinite(jnp.minimum(me.time_s, rivals.time_s.min(0)))
        return Race(
            now.tick + 1,
            move(me, policy(me, lead_m), now.tick),
            move(rivals, pace_setter(rivals), now.tick),
            jnp.where(home & jnp.isinf(now.deciding_lead_m), lead_m, now.deciding_lead_m),
            now.steps + live(now),
        )

    def ticks(now: Race) -> Race:
        for _ in range(unroll):
            now = tick(now)
        return now

    first = Race(
        jnp.float32(0),
        start(distance_m, ones * adp_j[0], ones * glycogen_j[0]),
        start(distance_m, copies * adp_j[1:, None], copies * glycogen_j[1:, None]),
        ones * jnp.inf,
        jnp.zeros(individuals, jnp.int32),
    )
    last = lax.while_loop(lambda now: live(now).any(), ticks, first)
    time_s, rival_s = last.me.time_s, last.rivals.time_s.min(0)
    far, won = jnp.abs(last.deciding_lead_m) > 5, time_s < rival_s
    reward = jnp.where(won, jnp.where(far, 1.0, 0.5), jnp.where(far, -0.5, -0.1))
    reward += jnp.where(jnp.isfinite(rival_s), jnp.maximum(rival_s / time_s - 1, -0.49), 0)
    return Outcome(jnp.where(last.me.standing == FINISHED, reward, -1), won, time_s, last.steps)


def race_pace_setter(keys: Array) -> Outcome:
    outcomes: Outcome = lax.map(lambda key: race(pace_setter, 1, True, key), keys)
    return outcomes


def race_networks(population: Array, keys: Array, block: int, shared: bool) -> Outcome:
    """Takes population[individual][gene], and gives outcomes[individual][race]. A block's weights
    should fit the first cache."""

    def play_block(genes: Array) -> Outcome:
        outcomes: Outcome = lax.map(lambda key: race(network(genes), block, shared, key), keys)
        return outcomes

    def play_share(share: Array) -> Outcome:
        outcomes = lax.map(play_block, share.reshape(-1, block, GENES).swapaxes(1, 2))
        return Outcome(*(each.swapaxes(1, 2).reshape(len(share), -1) for each in outcomes))

    mesh = jax.sharding.Mesh(jax.devices(), "core")
    split = jax.sharding.PartitionSpec("core")
    play = jax.shard_map(play_share, mesh=mesh, in_specs=split, out_specs=split, check_vma=False)
    outcomes: Outcome = play(population)
    return outcomes
