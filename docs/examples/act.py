"""Evaluates a stored network or Q-table: act(h5py.File("best.h5")["controller"], senses).

A network with memory also takes an array that starts as zeros, and changes it. This works in
float64, so its last digits may differ from the runtime's. It takes the best choice, whatever the
temperature, and leaves out any human limits.
"""

from collections.abc import Sequence
from typing import Any

import h5py
import numpy as np


def forbidden(controller: h5py.Group, senses: Sequence[float], choices: Any) -> list[Any]:
    """For each action, whether its mask forbids each choice."""
    row = controller["senses/names"].asstr()[()].split("\n")
    found = []
    for i, own in enumerate(choices):
        mask = controller.get(f"actions/mask_{i}")
        flags = [f"{mask.asstr()[()]}_{k}" for k in range(len(own))] if mask else []
        row += [flag for flag in flags if flag not in row]
        found.append(np.array([senses[row.index(flag)] > 0.5 for flag in flags] or [False]))
    return found


def act(controller: h5py.Group, senses: Sequence[float], memory: Any = ()) -> list[float]:
    ranges, actions = controller["senses/ranges"][:], controller["actions/ranges"][:]
    edges = [controller.get(f"senses/edges_{i}", [])[:] for i in range(len(ranges))]
    choices = [controller.get(f"actions/choices_{i}", [])[:] for i in range(len(actions))]
    bins = [int(np.sum(sense >= np.array(own))) for sense, own in zip(senses, edges)]
    barred = forbidden(controller, senses, choices)

    if controller["kind"].asstr()[()] == "qtable":
        state = np.ravel_multi_index(bins, [len(own) + 1 for own in edges])
        rows = np.flatnonzero(controller["states"][:] == state)
        shape = list(map(len, choices))
        values = controller["values"][rows[0]].reshape(shape) if len(rows) else np.nan
        values = np.where(sum(np.meshgrid(*barred, indexing="ij")), np.nan, values)
        if np.isnan(values).all():
            return [
                wanted if bar.all() else own[np.where(bar, np.inf, abs(own - wanted)).argmin()]
                for own, bar, wanted in zip(choices, barred, controller["fallback"])
            ]
        best = np.unravel_index(np.nanargmax(values), shape)
        return [own[digit] for own, digit in zip(choices, best)]

    units: Any = []
    for i, form in enumerate(controller["inputs"].asstr()[()].split()):
        low, high = ranges[i]
        if form == "scaled":
            units.append(2 * (np.fmin(np.fmax(senses[i], low), high) - low) / (high - low) - 1)
        elif form == "binned":
            units.append(2 * bins[i] / len(edges[i]) - 1)
        else:
            units.extend(np.arange(len(edges[i]) + 1) == bins[i])
    units.extend(memory)
    activations: dict[str, Any] = {
        "relu": lambda x: x * (x > 0),
        "tanh": np.tanh,
        "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    }
    for number in range(sum(name.startswith("layer_") for name in controller)):
        if number > 0:
            units = activations[controller["activation"].asstr()[()]](units)
        layer = controller[f"layer_{number}"]
        units = np.array(units, float) @ layer["weights"][:] + layer["bias"][:]

    result = []
    for (low, high), own, bar in zip(actions, choices, barred):
        outputs, units = np.split(units, [max(len(own), 1)])
        outputs = np.where(bar, -np.inf, outputs)
        result.append(
            own[outputs.argmax()] if len(own) else np.interp(outputs[0], [-1, 1], [low, high])
        )
    if len(memory):
        value, gate = np.split(units, 2)
        memory += np.clip(4 * gate - 1, 0, 1) * (np.clip(8 * value, -1, 1) - memory)
    return result
