"""What Stampede's `ppo` and its peers share on CartPole-v1, and how a peer's rate is timed."""

import json
import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

TASK = "CartPole-v1"
# Stampede's defaults, but for one discount, so that there is no race.
DISCOUNT = 0.99
LAMBDA = 0.98
CLIP = 0.2
ENTROPY = 0.01
COOLING_ITERATIONS = 300
FINAL_RATE_SHARE = 0.05
# The ranges that configs/cartpole.c declares. Every trainer divides the senses by them.
SENSE_RANGES = (2.4, 3.0, 0.20943951, 3.0)

TURNS = 7
TURN_S = 0.3


class Settings(NamedTuple):
    """An iteration collects one segment and learns from it. Both networks have two tanh layers."""

    worlds: int
    horizon: int
    batch: int
    epochs: int
    width: int
    learning_rate: float

    @property
    def steps(self) -> int:
        return self.worlds * self.horizon


CASES = {
    "default": Settings(256, 64, 1024, 2, 64, 0.003),
    # The sizes of CleanRL's and PureJaxRL's examples, but for twice the worlds.
    "few-worlds": Settings(8, 128, 256, 4, 64, 0.001),
    "wide": Settings(256, 64, 4096, 2, 256, 0.001),
}


def rate_share(iteration: int) -> float:
    """Of the learning rate and of the entropy bonus."""
    return 1 - min(iteration / COOLING_ITERATIONS, 1) * (1 - FINAL_RATE_SHARE)


def print_rate(iterate: Callable[[], int]) -> None:
    """Prints the median rate of some turns, after two calls that may compile. `iterate` gives its
    steps."""
    iterate()
    iterate()
    rates = []
    for _ in range(TURNS):
        began, steps = time.perf_counter(), 0
        while (seconds := time.perf_counter() - began) < TURN_S:
            steps += iterate()
        rates.append(steps / seconds)
    print(json.dumps({"rate": statistics.median(rates)}))
