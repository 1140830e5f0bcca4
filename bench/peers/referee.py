"""Decides when a peer has solved its task. The time that this takes is not held against it."""

import json
import os
import sys
import time
from collections.abc import Callable

EPISODES = 100
THRESHOLDS = {"CartPole-v1": 475.0, "MountainCar-v0": -110.0}


class Referee:
    def __init__(self, task: str) -> None:
        self.task = task
        self.checking_s = 0.0

    def check(self, mean_return: Callable[[], float]) -> None:
        """Ends the process once the policy is good enough."""
        began = time.monotonic()
        solved = mean_return() >= THRESHOLDS[self.task]
        self.checking_s += time.monotonic() - began
        line = json.dumps({"solved": solved, "clock_s": time.monotonic() - self.checking_s})
        print(f"\n{line}", file=sys.__stdout__, flush=True)
        if solved:
            os._exit(0)
