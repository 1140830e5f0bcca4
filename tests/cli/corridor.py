"""The Q-values of tests/tasks/corridor.c, worked out in float64."""

import itertools

import h5py
import numpy as np
from support import ROOT

TABLE = ROOT / "tests/tasks/corridor-qtable.yaml"
NETWORK = ROOT / "tests/tasks/corridor-qnet.yaml"
CELLS = 6
CHOICES = list(itertools.product((-1, 1), (0, 1, 2)))


def step(cell, choice):
    """Gives the next cell and the reward."""
    stride, call = CHOICES[choice]
    after = max(cell + stride, 0)
    return after, (0 if call == cell % 3 else -0.1) + (after == CELLS)


def q_values(discount=0.9, lambda_=0.0):
    """The fixed point of Q(lambda) when all choices are equally likely; at 0, the best values."""
    values = np.zeros((CELLS + 1, len(CHOICES)))
    for _ in range(300):
        for cell, choice in itertools.product(range(CELLS), range(len(CHOICES))):
            after, reward = step(cell, choice)
            ahead = (1 - lambda_) * values[after].max() + lambda_ * values[after].mean()
            values[cell, choice] = reward + discount * ahead
    return values[:CELLS]


def learnt(name, folder="run"):
    with h5py.File(f"{folder}/checkpoint.h5") as file:
        return file["learner"][name][()]
