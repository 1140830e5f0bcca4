#!/usr/bin/env python3
"""Trains the classic control configs, and plays the exported controllers in Gymnasium itself,
through the runtime's shared library. It needs `pip install gymnasium`, and exits with 1 if one
falls short."""

import ctypes
import subprocess
import sys
import tempfile
from pathlib import Path

import gymnasium
from program import ROOT, stampede

EPISODES = 100
# Each config, its environment, and Gymnasium's number for each value of the action.
CASES: list[tuple[str, str, dict[float, int]]] = [
    ("cartpole-es", "CartPole-v1", {-10: 0, 10: 1}),
    ("cartpole-qnet", "CartPole-v1", {-10: 0, 10: 1}),
    ("mountaincar-cma", "MountainCar-v0", {-1: 0, 0: 1, 1: 2}),
]


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def mean_return(runtime: ctypes.CDLL, file: Path, name: str, numbers: dict[float, int]) -> float:
    controller = ctypes.c_void_p()
    error = ctypes.create_string_buffer(2048)
    if runtime.stampede_load(bytes(file), None, ctypes.byref(controller), error) != 0:
        sys.exit(error.value.decode())
    environment = gymnasium.make(name)
    action = ctypes.c_float()
    total = 0.0
    for episode in range(EPISODES):
        senses, _ = environment.reset(seed=episode)
        over = False
        while not over:
            runtime.stampede_act(controller, senses.tobytes(), None, ctypes.byref(action))
            senses, reward, ended, timed_out, _ = environment.step(numbers[action.value])
            total += float(reward)
            over = ended or timed_out
    runtime.stampede_unload(controller)
    return total / EPISODES


def main() -> int:
    run(ROOT / "run", "--version")
    run("cmake", "--build", ROOT / "build", "--target", "stampede_runtime_shared")
    runtime = ctypes.CDLL(str(ROOT / "build/host/runtime/libstampede_runtime.so"))
    passed = True
    with tempfile.TemporaryDirectory() as scratch:
        for config, name, numbers in CASES:
            folder = Path(scratch) / config
            stampede("train", ROOT / f"configs/{config}.yaml", "--out", folder)
            stampede("export", folder, "-o", folder / "exported.h5")
            mean = mean_return(runtime, folder / "exported.h5", name, numbers)
            threshold = gymnasium.spec(name).reward_threshold or 0.0
            print(f"{config}: {mean:.1f} in {name}, whose threshold is {threshold:.0f}")
            passed = passed and mean >= threshold
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
