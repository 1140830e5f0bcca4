#!/usr/bin/env python3
"""`elites` beside pyribs on the sphere benchmark, on the same cores; `taskset` chooses them. It
installs pyribs into build-peers/. Run it with nothing else running. See docs/project/results.md."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
from program import ROOT, sets, stampede  # noqa: E402

PYTHON = ROOT / "build-peers/ribs/bin/python"
EVALUATIONS = 5_400_000
HALF_RANGE = 100  # of a gene in sphere.c
# The batch, and the deviations of the noise and along the line.
SETTINGS = {"published": (540, 0.5, 0.2), "tuned": (5400, 0.2, 0.3)}
# Otherwise glibc returns NumPy's temporary arrays to the system in every iteration.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**30), "MALLOC_MMAP_THRESHOLD_": str(2**30)}


def install() -> None:
    if not PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", PYTHON.parents[1]], check=True)
    pinned = ROOT / "bench/peers/requirements-ribs.txt"
    subprocess.run([PYTHON, "-m", "pip", "install", "-qq", "--no-deps", "-r", pinned], check=True)


def ribs(*arguments: object) -> dict[str, float]:
    command = [str(word) for word in (PYTHON, "-B", HERE / "sphere_ribs.py", *arguments)]
    return dict(json.loads(subprocess.check_output(command, env={**os.environ, **KEEP_MEMORY})))


def children_cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def ours(seed: int, batch: int, noise: float, line: float) -> dict[str, float]:
    """Times the whole process, once the driver has the kernel in its cache."""
    # An iteration also plays a holder for every 128 children. The first plays every child twice,
    # and validation has up to 0.2% of the evaluations.
    iterations = int(0.998 * EVALUATIONS - batch) // (batch + -(-batch // 128))
    keys = [f"population={batch}", f"mutation_size={noise / HALF_RANGE}", f"line_size={line}"]
    with tempfile.TemporaryDirectory(prefix="stampede-sphere-") as run:
        train = ["train", HERE / "sphere.yaml", f"--out={run}", f"--seed={seed}", "--overwrite"]
        train += sets(*(f"learner.{key}" for key in keys))
        stampede(*train, "--iterations=2")
        began, began_cpu = time.perf_counter(), children_cpu_seconds()
        steps = stampede(*train, f"--iterations={iterations}")["steps"]
        seconds, cpu_seconds = time.perf_counter() - began, children_cpu_seconds() - began_cpu
        judged = ribs("judge", f"{run}/checkpoint.h5")
    if steps > EVALUATIONS or judged["furthest"] > HALF_RANGE / 2:
        sys.exit(f"this was not the benchmark: {steps} evaluations, and {judged}")
    return {**judged, "seconds": seconds, "cpu_seconds": cpu_seconds}


def show(settings: str, who: str, seed: int, figures: dict[str, float]) -> None:
    print(
        f"{settings:9} {who:8} seed {seed}: QD score {figures['qd_score']:,.0f}, "
        f"coverage {figures['coverage']:.1%}, {figures['seconds']:.2f} s, "
        f"{figures['cpu_seconds']:.2f} CPU-s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[2, 3, 4], help="(2 3 4)")
    parser.add_argument("--settings", choices=SETTINGS, nargs="+", default=list(SETTINGS))
    options = parser.parse_args()
    install()
    for name in options.settings:
        for seed in options.seeds:
            show(name, "Stampede", seed, ours(seed, *SETTINGS[name]))
            show(name, "pyribs", seed, ribs("search", EVALUATIONS, seed, *SETTINGS[name]))


if __name__ == "__main__":
    main()
