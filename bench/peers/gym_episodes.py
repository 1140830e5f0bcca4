"""Plays the referee's episodes in Gymnasium, side by side."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy
from referee import EPISODES


def mean_return(task: str, act: Callable[[Any], Any]) -> float:
    worlds = gymnasium.vector.SyncVectorEnv([lambda: gymnasium.make(task)] * EPISODES)
    senses, _ = worlds.reset(seed=1_000_000)
    live = numpy.ones(EPISODES, bool)
    total = 0.0
    while live.any():
        senses, rewards, ended, timed_out, _ = worlds.step(act(senses))
        total += float(rewards[live].sum())
        live &= ~(ended | timed_out)
    return total / EPISODES
