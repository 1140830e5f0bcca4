"""Reads nvdisasm's listing of one kernel, and fails unless its inner loops over a wide layer are at
least 80% multiply-adds. Takes a name to report it by."""

import re
import sys

LEAST_SHARE = 0.8
# A turn of a loop over a wide layer has at least this many. Thin first and last layers have fewer.
WIDE_MULTIPLY_ADDS = 512


def inner_loops(listing: str) -> list[list[str]]:
    """The instructions of each loop that has no other inside it."""
    instructions: list[str] = []
    labels: dict[str, int] = {}
    loops: list[range] = []
    for line in listing.splitlines():
        if line.startswith(".L"):
            labels[line.rstrip(":")] = len(instructions)
        elif found := re.search(r"\*/\s+(?:@\S+\s+)?([A-Z]\w*)", line):
            instructions.append(found[1])
            target = re.search(r"\.L\w+", line)
            if found[1] == "BRA" and target and target[0] in labels:
                loops.append(range(labels[target[0]], len(instructions)))
    return [
        instructions[loop.start : loop.stop]
        for loop in loops
        if not any(other != loop and other[0] in loop and other[-1] in loop for other in loops)
    ]


def main(name: str) -> None:
    loops = inner_loops(sys.stdin.read())
    wide = [loop for loop in loops if loop.count("FFMA") >= WIDE_MULTIPLY_ADDS]
    shares = [loop.count("FFMA") / len(loop) for loop in wide]
    print(f"{name}: multiply-adds are", ", ".join(f"{share:.0%}" for share in shares) or "absent")
    sys.exit(not shares or min(shares) < LEAST_SHARE)


if __name__ == "__main__":
    main(sys.argv[1])
