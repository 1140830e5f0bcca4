"""Senses for a controller, and the actions that the trainer's kernel gives for them."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from support import TWIN


def trainers_rows(case, controller, count):
    """Gives senses and actions, each as {name: values}, for one character's decisions in turn.
    Some senses are outside their ranges, at their ends, tiny, infinite or NaN."""
    generator = np.random.default_rng(1)
    senses = {}
    for sense in case.result("inspect", controller)["senses"]:
        low, high = sense["low"], sense["high"]
        values = generator.uniform(low - (high - low) / 8, high + (high - low) / 8, count)
        odd = generator.choice([low, high, 0, -0.0, 1e-40, np.inf, -np.inf, np.nan], count)
        senses[sense["name"]] = np.where(generator.random(count) < 0.02, odd, values).astype("f")
    table = np.column_stack(list(senses.values()))
    np.savetxt("rows.csv", table, "%.9g", ",", header=",".join(senses), comments="")
    actions = case.result("infer", controller, "rows.csv", *TWIN)["actions"]
    return senses, {name: np.array(values, "f") for name, values in actions.items()}
