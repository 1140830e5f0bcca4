#!/usr/bin/env python3
"""Measures Stampede beside its peers, and prints Markdown tables. Run bench/peers/install first,
and nothing else meanwhile. docs/project/performance.md has the method."""

import argparse
import json
import math
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ppo_settings
from referee import EPISODES, THRESHOLDS

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PEERS = ROOT / "build-peers"
SEEDS = range(1, 6)
CONFIGS = {"CartPole-v1": "cartpole-es.yaml", "MountainCar-v0": "mountaincar-cma.yaml"}
# Each peer's environment, script, further arguments, and tasks.
SOLVERS = {
    "evosax, its example's settings": ("jax", "solve_evosax.py", ["example"], list(CONFIGS)),
    "evosax, small network": ("jax", "solve_evosax.py", ["small"], list(CONFIGS)),
    "Stable-Baselines3 DQN": ("torch", "solve_dqn.py", [], list(CONFIGS)),
    "PufferLib PPO": ("torch", "solve_puffer.py", [], ["CartPole-v1"]),
    "JAX PPO": ("jax", "ppo_jax.py", ["default", "solve", "2"], ["CartPole-v1"]),
    "Stable-Baselines3 PPO": ("torch", "ppo_sb3.py", ["default", "solve", "2"], ["CartPole-v1"]),
}


def stampede(*arguments: object, **environment: str) -> Any:
    command = [str(ROOT / "build/stampede"), *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, env=os.environ | environment, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr.decode())
    return json.loads(done.stdout)


def python(name: str, script: str, *arguments: object) -> list[str]:
    return list(map(str, [PEERS / name / "bin/python", HERE / script, *arguments]))


def check_statistics(name: str, theirs: dict[str, float], ours: Any) -> None:
    ours |= ours["metrics"]
    # About four standard errors of the difference, at 20,000 races each.
    allowed = {"success_rate": 0.02, "mean_return": 0.03, "finished": 0.005, "time_s": 0.7}
    for key, most in allowed.items():
        print(f"{name} {key}: JAX {theirs[key]:.3f}, Stampede {ours[key]:.3f}", file=sys.stderr)
        if not abs(theirs[key] - ours[key]) <= most:
            sys.exit("The two races differ, so their rates cannot be compared.")


def compare_races(scratch: Path) -> None:
    config, run = ROOT / "configs/runner-ga.yaml", scratch / "runner"
    trained = stampede("train", config, "--out", run, "--iterations", 30)
    command = python("jax", "race_rates.py", run / "checkpoint.h5", run / "best.h5")
    theirs = json.loads(subprocess.check_output(command))
    for name, controller in (("pace_setter", ROOT / "configs/pacesetter.fll"), ("champion", run)):
        ours = stampede("eval", controller, "--config", config, "--episodes", 20000)
        check_statistics(name, theirs[name], ours)
    later = stampede("train", config, "--out", run, "--iterations", 60, "--resume")
    training = (later["steps"] - trained["steps"]) / (later["seconds"] - trained["seconds"])
    alone = stampede("bench", "--case", "runner-mlp")["cases"][0]["rate"]
    print("| M steps/s | races alone | with breeding |\n|---|---|---|")
    print(f"| Stampede | {alone / 1e6:.1f} | {training / 1e6:.1f} |")
    for form, name in (("separate", "JAX"), ("shared", "JAX, sharing the pace-setters")):
        pairs = ((theirs[form]["alone"], alone), (theirs[form]["evosax"], training))
        cells = [f"{rate / 1e6:.1f} (Stampede is {ours / rate:.1f}x)" for rate, ours in pairs]
        print(f"| {name} | {' | '.join(cells)} |")


def ppo_arguments(case: ppo_settings.Settings) -> list[object]:
    learner = {"kind": "ppo", "discount": ppo_settings.DISCOUNT, "segments": 1} | case._asdict()
    hidden = [learner.pop("width")] * 2
    settings = [f"--set=learner={json.dumps(learner)}", f"--set=controller.hidden={hidden}"]
    return [ROOT / "configs/cartpole-ppo.yaml", *settings]


def ppo_rate(run: Path, case: ppo_settings.Settings) -> float:
    """Of whole iterations, with their metrics and checkpoints. Validation's steps do not count."""
    train = ["train", *ppo_arguments(case), "--out", run, "--set=validation.episodes=1"]
    iterations = 2 + 2**33 // (case.steps * case.epochs * case.width**2) * 4
    first = stampede(*train, "--iterations", 2, "--overwrite")
    later = stampede(*train, "--iterations", iterations, "--resume")
    return float((iterations - 2) * case.steps / (later["seconds"] - first["seconds"]))


def compare_ppo(scratch: Path) -> None:
    """Each peer gets the better of one and two devices or threads."""
    print("| thousands of steps/s | Stampede | JAX | Stable-Baselines3 |\n|---|---|---|---|")
    for name, case in ppo_settings.CASES.items():
        ours = statistics.median(ppo_rate(scratch / "ppo", case) for _ in range(3))
        cells = [f"{ours / 1e3:.0f}"]
        for peer in (("jax", "ppo_jax.py"), ("torch", "ppo_sb3.py")):
            commands = (python(*peer, ppo_settings.TASK, 1, name, "rate", n) for n in (1, 2))
            rate = max(json.loads(subprocess.check_output(each))["rate"] for each in commands)
            cells.append(f"{rate / 1e3:.0f} (Stampede is {ours / rate:.1f}x)")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def time_stampede(scratch: Path, cold: bool, config: list[object], task: str, seed: int) -> float:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    caches = {name: str(folder / "cache") for name in ("XDG_CACHE_HOME", "POCL_CACHE_DIR") if cold}
    target = f"validation.target_return={THRESHOLDS[task]}"
    arguments = ["--set", target, "--set", f"validation.episodes={EPISODES}", "--seed", seed]
    began = time.monotonic()
    stampede("train", *config, "--out", folder / "run", "--iterations", 1000, *arguments, **caches)
    seconds = time.monotonic() - began
    last = (folder / "run/metrics.csv").read_text().splitlines()
    champion = float(last[-1].split(",")[last[0].split(",").index("champion_return")])
    return seconds if champion >= THRESHOLDS[task] else math.inf


def time_peer(
    scratch: Path, name: str, limit_s: float, task: str, seed: int, warming: bool = False
) -> float:
    """From the start of its process, less the referee's time. Infinite past the limit."""
    environment, script, arguments, _ = SOLVERS[name]
    caches = {"JAX_COMPILATION_CACHE_DIR": str(scratch / "jax"), "PYTHONDONTWRITEBYTECODE": ""}
    began = time.monotonic()
    with subprocess.Popen(
        python(environment, script, task, seed, *arguments),
        stdout=subprocess.PIPE,
        cwd=scratch,
        env=os.environ | caches,
        start_new_session=True,
    ) as peer:
        stop = partial(os.killpg, peer.pid, signal.SIGKILL)  # It may have workers.
        watch = threading.Timer(3 * limit_s + 120, stop)
        watch.start()
        try:
            reports = (json.loads(line) for line in peer.stdout or [] if line.startswith(b'{"sol'))
            for report in reports:
                seconds = float(report["clock_s"] - began)
                if seconds > limit_s or warming:
                    return math.inf
                if report["solved"]:
                    return seconds
            # Until it is waited for, its group still exists.
            ended = os.waitid(os.P_PID, peer.pid, os.WEXITED | os.WNOWAIT)
            if ended and ended.si_code == os.CLD_EXITED and ended.si_status != 0:
                sys.exit(f"{name} failed on {task}.")
            return math.inf
        finally:
            watch.cancel()
            stop()


def median_cell(solve: Callable[[int], float], limit_s: float) -> str:
    times: list[float] = []
    for seed in SEEDS:
        times.append(solve(seed))
        if times.count(math.inf) > len(SEEDS) // 2:
            return f"unsolved in {limit_s:.0f} s"
    worst = "unsolved" if max(times) == math.inf else f"{max(times):.3g}"
    return f"{statistics.median(times):.3g} s ({min(times):.3g} to {worst})"


def compare_solving(scratch: Path, limit_s: float, only: str) -> None:
    print(f"| time to solve | {' | '.join(CONFIGS)} |\n|---|---|---|")
    evolved = {task: [ROOT / "configs" / name] for task, name in CONFIGS.items()}
    ppo = {ppo_settings.TASK: ppo_arguments(ppo_settings.CASES["default"])}
    rows: list[tuple[str, bool, dict[str, Any]]] = [
        ("Stampede", False, evolved),
        ("Stampede, cold caches", True, evolved),
        ("Stampede PPO", False, ppo),
    ]
    for name, cold, configs in rows:
        cells = ["not run"] * len(CONFIGS)
        for task, config in configs.items():
            time_stampede(scratch, False, config, task, 0)
            solve = partial(time_stampede, scratch, cold, config, task)
            cells[list(CONFIGS).index(task)] = median_cell(solve, limit_s)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    for name in (name for name in SOLVERS if only.lower() in name.lower()):
        cells = ["not run"] * len(CONFIGS)
        for task in SOLVERS[name][3]:
            time_peer(scratch, name, limit_s, task, 0, warming=True)
            solve = partial(time_peer, scratch, name, limit_s, task)
            cells[list(CONFIGS).index(task)] = median_cell(solve, limit_s)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["race", "ppo", "solve"])
    parser.add_argument("--limit", type=float, default=120, help="seconds that a peer is given")
    parser.add_argument("--peer", default="", help="only the peers with this in their names")
    options = parser.parse_args()
    if not (PEERS / "torch/bin/python").exists():
        sys.exit("The peers are not installed. Run bench/peers/install.")
    subprocess.run([ROOT / "run", "--version"], check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as scratch:
        if options.part == "race":
            compare_races(Path(scratch))
        elif options.part == "ppo":
            compare_ppo(Path(scratch))
        else:
            compare_solving(Path(scratch), options.limit, options.peer)


if __name__ == "__main__":
    main()
