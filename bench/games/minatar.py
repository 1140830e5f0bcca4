#!/usr/bin/env python3
"""Takes a run of breakout.yaml or invaders.yaml into gymnax itself. It compares the task with
gymnax tick by tick, and then scores the exported controller there. It exits with 1 if they differ,
or if the run does not pass the published return within 10 million steps.

    bench/peers/install
    ./run train bench/games/breakout.yaml
    build-peers/jax/bin/python bench/games/minatar.py breakout runs/breakout
"""

import argparse
import csv
import ctypes
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import gymnax
import jax
import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
from program import ROOT, stampede  # noqa: E402
from shipped import Controller, Floats  # noqa: E402

# gymnax's name for each task, and the return of PPO in its README.
GAMES = {"breakout": ("Breakout-MinAtar", 28), "invaders": ("SpaceInvaders-MinAtar", 131)}
AS_IN_GYMNAX = {"breakout": ["--set=parameters.stickiness=0"]}
STEP_BUDGET = 10_000_000
COMPARED_EPISODES = 512
SCORED_EPISODES = 1000
# A controller that always takes its best action has only two different episodes of Breakout, and
# one of Space Invaders. The original MinAtar varies them by repeating the last action this often.
STICKINESS = 0.1

# The task as a game would play it, for ctypes.
WRAPPER = """
static stampede_world worlds[EPISODES];
static const stampede_parameters parameters;

void start(int i, uint32_t number) { stampede_world_reset(&worlds[i], &parameters, 1, number); }
void observe(int i, float *senses) { stampede_world_observe(&worlds[i], &parameters, 0, senses); }
int step(int i, int choice, float *reward) {
    const float action = (float)choice;
    stampede_world_step(&worlds[i], &parameters, &action, reward);
    return stampede_world_is_over(&worlds[i]);
}
"""


def compile_task(game: str, run: Path, scratch: Path) -> ctypes.CDLL:
    stampede("export", run, "--world", "-o", scratch / "world.h", *AS_IN_GYMNAX.get(game, []))
    source, library = scratch / "task.c", scratch / "task.so"
    source.write_text(f'#include "{game}.c"\n#include "world.h"\n{WRAPPER}')
    command = [os.environ.get("CC", "cc"), "-O1", "-shared", "-fPIC", str(source), "-lm"]
    command += [
        f"-I{HERE}",
        f"-I{ROOT}",
        f"-I{ROOT}/include",
        f"-DEPISODES={COMPARED_EPISODES}",
        f"-o{library}",
    ]
    if subprocess.run(command, check=False).returncode != 0:
        sys.exit(f"The task did not compile. Is {run} a run of {game}.yaml?")
    return ctypes.CDLL(str(library))


class Episodes:
    """Episodes of gymnax side by side. One that has ended stops `playing`, and earns no more."""

    def __init__(self, name: str, count: int) -> None:
        game, _ = gymnax.make(name)
        self.action_count: int = game.num_actions
        self.keys = jax.random.split(jax.random.key(0), count)  # only a reset is random
        self.advance = jax.jit(jax.vmap(game.step))
        grids, self.states = jax.vmap(game.reset)(self.keys)
        self.senses: Floats = np.array(grids).reshape(count, -1)
        self.playing = np.ones(count, bool)

    def step(self, actions: NDArray[np.int32]) -> Floats:
        _, self.states, rewards, ended, timed_out, info = self.advance(
            self.keys, self.states, actions
        )
        self.senses = np.array(info["final_observation"]).reshape(self.senses.shape)
        earned: Floats = np.array(rewards) * self.playing
        self.playing &= ~np.array(ended | timed_out)
        return earned


def compare(name: str, task: ctypes.CDLL, controller: Controller) -> int:
    """Exits unless every sense, reward and ending agrees. Returns the number of ticks compared."""
    theirs = Episodes(name, COMPARED_EPISODES)
    senses, reward = np.zeros_like(theirs.senses[0]), ctypes.c_float()

    def looks_alike(episode: int) -> bool:
        task.observe(episode, senses.ctypes)
        return bool(np.array_equal(senses, theirs.senses[episode]))

    # The two draw different random numbers, so the task starts again until it starts alike.
    for episode in range(COMPARED_EPISODES):
        for number in range(64):
            task.start(episode, number)
            if looks_alike(episode):
                break
        else:
            sys.exit(f"The task never starts as episode {episode} of {name} does.")

    # The controller reaches the late game, and random actions reach what it would avoid.
    random = np.random.default_rng(0)
    random_shares = np.linspace(0, 1, COMPARED_EPISODES) ** 4
    tick = compared = 0
    while theirs.playing.any():
        playing = np.flatnonzero(theirs.playing).tolist()
        actions = np.where(
            random.random(COMPARED_EPISODES) < random_shares,
            random.integers(theirs.action_count, size=COMPARED_EPISODES, dtype=np.int32),
            controller.act(theirs.senses)[:, 0].astype(np.int32),
        )
        rewards = theirs.step(actions)
        for episode in playing:
            is_over = bool(task.step(episode, int(actions[episode]), ctypes.byref(reward)))
            for what, agrees in (
                ("senses", looks_alike(episode)),
                ("rewards", reward.value == rewards[episode]),
                ("endings", is_over != theirs.playing[episode]),
            ):
                if not agrees:
                    sys.exit(f"The {what} differ from {name}'s: episode {episode}, tick {tick}.")
        tick += 1
        compared += len(playing)
    return compared


def score(name: str, controller: Controller, stickiness: float) -> tuple[float, float]:
    """The mean return in gymnax, and its standard error."""
    episodes = Episodes(name, SCORED_EPISODES)
    random = np.random.default_rng(0)
    actions = np.zeros(SCORED_EPISODES, np.int32)
    returns = np.zeros(SCORED_EPISODES)
    while episodes.playing.any():
        decides = episodes.playing & (random.random(SCORED_EPISODES) >= stickiness)
        actions[decides] = controller.act(episodes.senses[decides])[:, 0]
        returns += episodes.step(actions)
    return float(returns.mean()), float(returns.std(ddof=1) / np.sqrt(SCORED_EPISODES))


def steps_of(run: Path) -> int:
    """All that the run took, validation included."""
    with (run / "metrics.csv").open() as file:
        return max(int(row["steps"]) for row in csv.DictReader(file))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("game", choices=GAMES)
    parser.add_argument("run", type=Path, help="the folder that training left")
    options = parser.parse_args()
    name, published = GAMES[options.game]
    with tempfile.TemporaryDirectory() as folder:
        task = compile_task(options.game, options.run, Path(folder))
        controller = Controller(options.run, Path(folder))
        if controller.memory_count > 0:
            sys.exit(f"{options.run} has memory, which the published networks lack.")
        print(f"The task agrees with {name} in {compare(name, task, controller):,} ticks.")
        steps = steps_of(options.run)
        mean, error = score(name, controller, 0.0)
        print(f"Return after {steps:,} steps: {mean:.1f} ± {error:.1f}; published: {published}")
        print("With sticky actions: {:.1f} ± {:.1f}".format(*score(name, controller, STICKINESS)))
    return 0 if mean > published and steps <= STEP_BUDGET else 1


if __name__ == "__main__":
    sys.exit(main())
