"""How the scripts here run the program: $STAMPEDE, or else this checkout's, built if need be."""

import argparse
import functools
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]


@functools.cache
def program() -> str:
    if named := os.environ.get("STAMPEDE"):
        return named
    subprocess.run([ROOT / "run", "--version"], stdout=sys.stderr, check=True)
    return str(ROOT / "build/stampede")


def stampede(*arguments: object, launcher: Sequence[object] = ()) -> Any:
    """Gives a command's JSON. If the command fails, the script exits with its message."""
    command = [str(word) for word in (*launcher, program(), *arguments, "--json")]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)}\n{done.stderr}")
    return json.loads(done.stdout)


def sets(*settings: str) -> list[str]:
    return [f"--set={setting}" for setting in settings]


def seeds_and_jobs(description: str | None, seeds: int) -> tuple[range, int]:
    """Reads the command line of a script that repeats its runs over seeds."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seeds", type=int, default=seeds, help=f"runs of each case ({seeds})")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="runs at a time")
    options = parser.parse_args()
    if options.seeds < 1 or options.jobs < 1:
        parser.error("give at least 1 seed and 1 job")
    return range(1, options.seeds + 1), options.jobs


@contextmanager
def side_by_side(jobs: int) -> Iterator[ThreadPoolExecutor]:
    """For runs too small to share among cores. After a failure or Ctrl-C, no further one starts."""
    program()  # or every thread would build it
    pool = ThreadPoolExecutor(jobs)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
