#!/usr/bin/env python3
"""Runs the program on oversized input, and prints the figures of docs/reference/limits.md.

Usage: bench/limits.py refusals [WORD]   past each limit, under a 1 GB cap; fails unless refused
       bench/limits.py growth [WORD]     at a usual size and at ten times that

WORD picks the cases that have it in their name.
"""

import multiprocessing
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from program import ROOT, program

CONFIGS = ROOT / "configs"
CAP_BYTES = 10**9
REPEATS = 3


class Case(NamedTuple):
    name: str
    size: int
    command: str  # run among the files, with `{n}` for the size and `{configs}` for configs/
    files: Callable[[int], dict[str, str]] = lambda n: {}  # from the size: names and contents
    words: str = ""  # that a refusal must hold


class Usage(NamedTuple):
    status: int
    cpu_s: float
    peak_mb: float
    said: str


def lines(pattern: str, count: int) -> str:
    """Repeats a line, with `{i}` for its number and `{j}` for the next one's."""
    return "".join(pattern.format(i=i, j=i + 1) + "\n" for i in range(count))


# ---- Configs, tasks, tables, levels and training

TRAIN = "train c.yaml --out run --overwrite"
READ = "export a.fll --config c.yaml --world -o world.h"  # reads a config and its task, and no more
INFER = "infer {configs}/pacesetter.fll a.csv"
ROUTE = "route a.map a.scen"
RUNNER = "train {configs}/runner-ga.yaml --out run --overwrite --iterations 2 --set "
CARTPOLE = "train {configs}/cartpole-es.yaml --out run --overwrite --set learner=ga --set "


def config(text: str, played: str = "runner") -> dict[str, str]:
    return {"c.yaml": f"task: {played}\n{text}"}


def task(source: str, keys: str = "") -> dict[str, str]:
    """CartPole with more source, its config, and a controller that fits it."""
    rules = "InputVariable: speed_mps\nterm: a Ramp 0 1\nOutputVariable: force_n\nrange: -10 10\n"
    rules += "term: b Constant 10\nRuleBlock:\nrule: if speed_mps is a then force_n is b\n"
    files = {"t.c": (CONFIGS / "cartpole.c").read_text() + source, "a.fll": rules}
    return files | config(keys, "t.c")


def endless(keys: str) -> dict[str, str]:
    """Every episode lasts all its ticks, so the job's size is known."""
    source = (
        (CONFIGS / "cartpole.c")
        .read_text()
        .replace("stampede_end(episode);", "*now = (stampede_senses){0};")
    )
    return {"t.c": source} | config(f"iterations: 2\n{keys}", "t.c")


def parameters(declarations: str) -> str:
    return f"struct stampede_parameters {{\n{declarations}}};\n"


def level(width: int, height: int) -> str:
    """Open ground with a pillar in every eighth cell of every eighth row."""
    rows = ["." * width, ("....@..." * width)[:width]]
    body = "".join(rows[y % 8 == 4] + "\n" for y in range(height))
    return f"type octile\nheight {height}\nwidth {width}\nmap\n{body}"


def trips(width: int, height: int, count: int) -> dict[str, str]:
    trip = f"0\ta.map\t{width}\t{height}\t0\t0\t{min(width, 60) - 1}\t0\n"
    return {"a.map": level(width, height), "a.scen": trip * count}


def grid(width: int, height: int, cell: str) -> dict[str, str]:
    rows = ("0," + ",".join([cell] * (width - 1)) + "\n") * height
    return {"a.csv": rows, "a.scen": f"0 a {width} {height} 0 0 0 0"}


def routes(width: int, height: int, count: int) -> dict[str, str]:
    declared = "STAMPEDE_GRID(g);\n" + lines("STAMPEDE_ROUTE(r{i}, g, 2, 24);", count)
    return task(parameters(declared), "parameters: {g: a.map}") | {"a.map": level(width, height)}


def recording(rows: int) -> dict[str, str]:
    """Of a sled at its top speed."""
    ticks = [f"{tick},{0.3 * tick:.6f},3.000000,{7.25 - 0.3 * tick:.6f},0.37" for tick in range(40)]
    table = (f"{row // 40},{ticks[row % 40]}\n" for row in range(rows))
    source = "#define RESTORES\n" + (ROOT / "tests/tasks/sled.c").read_text()
    keys = "seats: 1\nparameters: {push_n: 0, drag: 0, top_mps: 3, gust_ticks: 40}\n"
    return {
        "t.c": source,
        **config(keys, "t.c"),
        "a.csv": "episode,tick,at_m,speed_mps,flag_m,push\n" + "".join(table),
    }


def oversized(name: str, keys: str, words: str) -> Case:
    return Case(name, 1, TRAIN, lambda n: config(keys), words)


def bad_task(name: str, size: int, source: Callable[[int], str], words: str) -> Case:
    return Case(f"task {name}", size, TRAIN, lambda n: task(source(n)), words)


def large_task(name: str, size: int, source: Callable[[int], str]) -> Case:
    return Case(f"task's {name}", size, READ, lambda n: task(source(n)))


REFUSALS = [
    Case("config size", 1 << 20, TRAIN, lambda n: config("#" * n), "1 MiB"),
    Case("config nesting", 10**5, TRAIN, lambda n: config("a: " + "{a: " * n), "64 deep"),
    Case("config keys", 60000, TRAIN, lambda n: config(lines("k{i}: 1", n)), "4096 keys"),
    Case("config list", 60000, TRAIN, lambda n: config(f"a: [{'1,' * n}]"), "4096 values"),
    Case(
        "config aliases",
        40,
        TRAIN,
        lambda n: config("a0: &a0 1\n" + lines("a{j}: &a{j} [*a{i}, *a{i}]", n)),
        "65536 values",
    ),
    Case(
        "config alias of a long value",
        4000,
        TRAIN,
        lambda n: config(f"a: [&a {'x' * 900_000}{', *a' * n}]"),
        "4096 char",
    ),
    Case("config tags", 60000, TRAIN, lambda n: {"c.yaml": lines("%TAG !{i}! a", n)}, "64 %TAG"),
    Case("endless config", 1, "train /dev/zero", words="1 MiB"),
    Case("endless table", 1, "infer {configs}/pacesetter.fll /dev/zero", words="128 MiB"),
    Case("endless level", 1, "route /dev/zero /dev/zero", words="64 MiB"),
    Case("endless controller", 1, "inspect /dev/zero", words="MiB"),
    Case("endless task", 1, TRAIN, lambda n: config("", "/dev/zero"), "4 MiB"),
    oversized("seats", "seats: 65", "from 1 to 10"),
    oversized("ticks", "max_ticks: 2e9", "to 1000000000"),
    oversized("iterations", "iterations: 1e9", "to 100000000"),
    oversized("population", "learner: {population: 1e9}", "to 100000000"),
    oversized("layers", f"controller: {{hidden: {[8] * 33}}}", "32 hidden layers"),
    oversized("layers by widths", f"controller: {{hidden: {[4096] * 32}}}", "16,777,216"),
    oversized("ga population by genes", "controller: {hidden: [4000, 4000]}", "1.0 GB"),
    oversized(
        "es population",
        "learner: {kind: es, population: 16777216}\ncontroller: {hidden: [4000, 4000]}",
        "1.0 GB",
    ),
    oversized("cma population by genes", "learner: {kind: cma, population: 1e6}", "1.0 GB"),
    oversized(
        "gp population by nodes", "controller: tree\nlearner: {kind: gp, population: 1e6}", "1.0 GB"
    ),
    oversized("replay by inputs", "learner: {kind: qnet, replay: 1e8}", "1.0 GB"),
    bad_task("size", 1 << 22, lambda n: " " * n, "4 MiB"),
    Case(
        "task size in all",
        200,
        TRAIN,
        lambda n: task(lines('#include "{i}.h"', n))
        | {f"{i}.h": " " * (1 << 20) for i in range(n)},
        "4 MiB",
    ),
    bad_task("includes", 10**5, lambda n: '#include "t.c"\n' * n, "1024 #include"),
    bad_task("tokens", 4_000_000, lambda n: ";" * n, "1048576 tokens"),
    bad_task("brackets", 10**6, lambda n: "(" * n, "256 deep"),
    bad_task(
        "macros", 60, lambda n: lines("#define M{j} M{i} M{i}", n) + f"M{n}", "1048576 tokens"
    ),
    bad_task(
        "macros with parameters",
        60,
        lambda n: "#define D(x) x x\n" + "D(" * n + "1" + ")" * n,
        "1048576 tokens",
    ),
    bad_task("array", 1 << 28, lambda n: f"struct big {{ float x[{n}]; }};", "65536 elements"),
    bad_task("functions", 10**5, lambda n: lines("int f{i}(void) {{}}", n), "4096 functions"),
    bad_task(
        "senses",
        10**5,
        lambda n: "struct stampede_senses {" + lines("STAMPEDE_SENSE(s{i}, 0, 1);", n),
        "1024 senses",
    ),
    bad_task(
        "parameters",
        80000,
        lambda n: parameters(lines("STAMPEDE_SWITCH(p{i}, 0);", n)),
        "1024 parameters",
    ),
    Case(
        "table cells",
        1 << 24,
        INFER,
        lambda n: {"a.csv": "energy_j,speed_mps\n" + "1,2\n" * n},
        "33,554,432",
    ),
    Case(
        "table row",
        10**7,
        INFER,
        lambda n: {"a.csv": "energy_j,speed_mps\n" + "1," * n},
        "65536 cells",
    ),
    Case(
        "race times",
        500_000,
        TRAIN,
        lambda n: config("race_times: a.csv", "athlete")
        | {"a.csv": "distance,time\n" + "5000,20:00\n" * n},
        "4 MiB",
    ),
    Case("grid cells", 4097, "route a.csv a.scen", lambda n: grid(n, n, "0"), "16777216 cells"),
    Case("map cells", 4097, ROUTE, lambda n: trips(n, n, 1), "16777216 cells"),
    Case("map cells by routes", 1000, TRAIN, lambda n: routes(4096, 4096, n), "67,108,864"),
    Case("map cells by scenarios", 10**4, ROUTE, lambda n: trips(4096, 4096, n), "100,000,000,000"),
    Case("scenarios", 10**6, ROUTE, lambda n: trips(8, 8, n), "262144 scenarios"),
]

GROWTH = [
    Case("population", 4096, RUNNER + "learner.population={n}"),
    Case("episodes", 16, RUNNER + "learner.episodes={n}"),
    Case(
        "iterations",
        1000,
        CARTPOLE
        + "learner.episodes=1 --set learner.population=16 --set max_ticks=20 --iterations {n}",
    ),
    Case(
        "hidden layers",
        3,
        TRAIN,
        lambda n: endless(f"max_ticks: 100\ncontroller: {{hidden: {[32] * n}}}"),
    ),
    Case("ticks", 1000, TRAIN, lambda n: endless(f"max_ticks: {n}")),
    Case(
        "config's parameters",
        100,
        READ,
        lambda n: task(
            parameters(lines("STAMPEDE_PARAMETER(p{i}, 0, 0, 9);", n)),
            "parameters:\n" + lines("  p{i}: 1", n),
        ),
    ),
    large_task("macros", 5000, lambda n: lines("#define A{i} {i}\nenum {{ B{i} = A{i} }};", n)),
    large_task(
        "functions",
        400,
        lambda n: lines("float f{j}(float x) {{ return f{i}(x) * f{i}(x + 1); }}", n),
    ),
    large_task(
        "lines in a function",
        5000,
        lambda n: "void f(const float *x, const float *y) {\n" + "x = y + 1;\n" * n + "}",
    ),
    Case(
        "rows to infer",
        10**5,
        INFER,
        lambda n: {"a.csv": "energy_j;speed_mps\n" + lines("{i};2,5", n)},
    ),
    Case(
        "columns to infer",
        1000,
        INFER,
        lambda n: {"a.csv": "energy_j,speed_mps" + ",c" * n + ("\n1,2" + ",0" * n) * 1000},
    ),
    Case("recorded rows", 10**6, "compare c.yaml a.csv --backend c", recording),
    Case("grid cells", 1 << 18, "route a.csv a.scen", lambda n: grid(512, n // 512, "0.25")),
    Case("map cells", 1 << 20, ROUTE, lambda n: trips(1024, n // 1024, 1)),
    Case("map cells, with a route", 1 << 16, READ, lambda n: routes(int(n**0.5), int(n**0.5), 1)),
    Case("scenarios", 10**4, ROUTE + " --json", lambda n: trips(64, 64, n)),
]


# ---- Rule bases, trees and behaviours

FLL = "InputVariable: x\nterm: a Ramp 0 1\nOutputVariable: z\nrange: 0 9\n"
RULES = FLL + "term: b Constant 1\nRuleBlock:\n"
RULE = "rule: if x is a then z is b"
STEPS = ("walk = 1 (1), ", "turn = 1 (1), ", "turn = -1 (1), ", "right_elbow = 1 (1), ")
GUIDED = (
    "train {configs}/door-llgp.yaml --out run --overwrite --iterations 1"
    " --set learner.population=16 --set learner.guide_paths=a.paths"
)


def inspected(
    name: str, size: int, ending: str, text: Callable[[int], str], words: str = ""
) -> Case:
    return Case(name, size, f"inspect a.{ending}", lambda n: {f"a.{ending}": text(n)}, words)


def variables(count: int, terms: int) -> str:
    return lines("InputVariable: v{i}\n" + lines("term: t{i} Triangle {i} {j} 999", terms), count)


def rule_table(count: int) -> str:
    """Rules with six conditions each, and a centroid of five sets."""
    rules = (
        "rule: if "
        + " and ".join(f"v{v} is t{i >> 2 * v & 3}" for v in range(6))
        + f" then z is s{i % 5}\n"
        for i in range(count)
    )
    sets = lines("term: s{i} Triangle {i} {j} 9", 5)
    return variables(6, 4) + FLL + sets + "RuleBlock:\n" + "".join(rules)


def paths(count: int, length: int) -> dict[str, str]:
    each = ("".join(STEPS[i >> 2 * k & 3] for k in range(length)) + "\n" for i in range(count))
    return {"a.paths": "".join(each)}


def states(count: int) -> str:
    state = "  s{i}:\n    do: {{turn: 1 (0..2) * a + {i}}}\n    go_to: {{s{j}: b > 0..1, s0: c}}"
    return "states:\n" + lines(state, count) + f"  s{count}:\n"


def fan(count: int) -> dict[str, str]:
    """Each file uses the next one twice."""
    text = "states: {{a: {{use: {0}.yaml}}, b: {{use: {0}.yaml}}}}"
    files = {f"{i}.yaml": text.format(i + 1) for i in range(count)}
    return files | {f"{count}.yaml": "do: {turn: 1}"}


def plans(count: int) -> str:
    """Each has the most facts and operators."""
    operators = "".join(
        f"      o{i}: {{gives: f{i % 12}, cost: {1 + i % 7}, state: a}}\n" for i in range(64)
    )
    goal = " and ".join(f"f{i}" for i in range(12))
    facts = lines("      f{i}: s{i}", 12)
    plan = f"    states: {{a: }}\n    goal: {goal}\n    facts:\n{facts}    operators:\n{operators}"
    return "do: {turn: 1}\nstates:\n  p: &p\n" + plan + lines("  p{i}: *p", count - 1)


REFUSALS += [
    inspected("rule base size", 1 << 22, "fll", lambda n: RULES + "#" * n, "4 MiB"),
    inspected("rule base brackets", 4_000_000, "fcl", lambda n: "(" * n, "not supported"),
    inspected(
        "rule base comments", 300_000, "fll", lambda n: RULES + "rule: # a\n" * n, "no rules"
    ),
    inspected("rule base rules", 140_000, "fll", lambda n: RULES + lines(RULE, n), "4096 rules"),
    inspected("rule base blocks", 130_000, "fcl", lambda n: "RULEBLOCK END_RULEBLOCK\n" * n, "256"),
    inspected("rule base terms", 256, "fll", lambda n: variables(n, n), "131072 numbers"),
    inspected(
        "rule base conditions",
        300,
        "fll",
        lambda n: variables(128, 256)
        + RULES
        + lines("rule: if " + "v127 is t255 or " * 500 + "x is a then z is b", n),
        "131072 conditions",
    ),
    inspected(
        "rule base program",
        4096,
        "fll",
        lambda n: RULES + "activation: Highest 4000\n" + lines(RULE + " with {j}", n),
        "1,048,576 operations",
    ),
    inspected(
        "rule base singletons",
        60,
        "fcl",
        lambda n: "FUZZIFY x TERM a := (0, 0) (1, 1); END_FUZZIFY DEFUZZIFY z\n"
        + lines("TERM t{i} := SINGLETONS " + lines("({i}.{{i}}1, 1)", 1000) + ";", n)
        + "END_DEFUZZIFY RULEBLOCK r RULE 1 : IF x IS a THEN z IS t0; END_RULEBLOCK",
        "8,388,608 steps",
    ),
    Case(
        "rule base grid",
        100,
        TRAIN,
        lambda n: config("controller: {kind: fuzzy, file: a.fll, grid: true}")
        | {"a.fll": variables(n, n) + RULES},
        "4096 rules",
    ),
    inspected("tree nodes", 1_000_000, "tree", lambda n: "a=1\n" * n, "4096 nodes"),
    inspected(
        "tree depth",
        2000,
        "tree",
        lambda n: "".join(" " * i + "if a < 1\n" for i in range(n)),
        "256 deep",
    ),
    Case("paths size", 1 << 23, GUIDED, lambda n: {"a.paths": "#" * n + "\n"}, "8 MiB"),
    Case("paths steps", 32_000, GUIDED, lambda n: paths(n, 16), "262,144 steps"),
    Case("behaviour files that fan out", 7, "inspect 0.yaml", fan, "256 states"),
    inspected("behaviour states", 2000, "yaml", states, "256 states"),
    inspected("behaviour plans", 33, "yaml", plans, "32 states have a plan"),
    inspected(
        "behaviour aliases",
        2000,
        "yaml",
        lambda n: "let:\n  a: &a " + "not " * 200_000 + "b\n" + lines("  a{i}: *a", n),
        "1 MiB",
    ),
    inspected(
        "behaviour scripts",
        1000,
        "yaml",
        lambda n: "do:\n"
        + lines("  a{i}: 1", n)
        + "states:\n  s: &s\n    script:\n"
        + lines("    - {{seconds: 1}}", 256)
        + lines("  s{i}: *s", 50),
        "8,388,608 steps",
    ),
]

GROWTH += [
    inspected("rule base rules", 400, "fll", rule_table),
    inspected("rule base terms", 3000, "fll", lambda n: variables(n // 250, 250) + RULES + RULE),
    inspected(
        "rule base chained rules",
        400,
        "fll",
        lambda n: RULES + RULE + "\n" + lines("rule: if z is b then z is b", n),
    ),
    inspected("rule base comments", 30_000, "fll", lambda n: RULES + "rule: # a\n" * n + RULE),
    Case(
        "tree nodes, mined",
        400,
        "mine a.tree --set length=16",
        lambda n: {"a.tree": "".join(f"a{i % 1000} = 1\n" for i in range(n))},
    ),
    Case("guiding paths", 5000, GUIDED, lambda n: paths(n, 9)),
    inspected("behaviour states", 25, "yaml", states),
    inspected("behaviour plans", 3, "yaml", plans),
    inspected(
        "behaviour names that double",
        200,
        "yaml",
        lambda n: "let:\n  a0: s\n" + lines("  a{j}: a{i} * a{i}", n) + f"do: {{turn: a{n}}}",
    ),
]


def write_files(case: Case, size: int, folder: Path) -> None:
    for name, content in case.files(size).items():
        (folder / name).write_text(content)


def run(command: str, folder: Path, capped: bool) -> Usage:
    def restrict() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20) if capped else (300, 300))
        if capped:
            resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))

    with open(folder / "said", "w+", errors="replace") as said:
        child = subprocess.Popen(
            [program(), *shlex.split(command)],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=said,
            preexec_fn=restrict,
        )
        _, status, used = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        said.seek(0)
        cpu_s = used.ru_utime + used.ru_stime
        return Usage(child.returncode, cpu_s, used.ru_maxrss * 1024 / 1e6, said.read().strip())


def measure(case: Case, size: int, capped: bool) -> Usage:
    """Gives the quickest run, which leaves out the compilation of kernels."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child inherits its parent's peak, so another process makes the large texts.
        writer = multiprocessing.get_context("fork").Process(
            target=write_files, args=(case, size, folder)
        )
        writer.start()
        writer.join()
        command = case.command.replace("{n}", str(size))
        command = command.replace("{configs}", shlex.quote(str(CONFIGS)))
        return min(run(command, folder, capped) for _ in range(1 if capped else REPEATS))


def refusals(word: str) -> bool:
    print("| case | CPU s | peak MB | message |\n|---|---|---|---|")
    sound = True
    for case in (case for case in REFUSALS if word in case.name):
        used = measure(case, case.size, capped=True)
        refused = used.status == 2 and case.words in used.said
        sound &= refused
        verdict = "" if refused else f"NOT REFUSED AS EXPECTED (status {used.status}): "
        print(f"| {case.name} | {used.cpu_s:.2f} | {used.peak_mb:.0f} | {verdict}{used.said} |")
    return sound


def growth(word: str) -> bool:
    print("| case | usual size | CPU s | at ten times | peak MB | at ten times |")
    print("|---|---|---|---|---|---|")
    for case in (case for case in GROWTH if word in case.name):
        usual, large = (measure(case, times * case.size, capped=False) for times in (1, 10))
        if usual.status != 0 or large.status != 0:
            print(f"{case.name} failed: {usual.said if usual.status != 0 else large.said}")
            return False
        print(
            f"| {case.name} | {case.size:,} | {usual.cpu_s:.2f} | {large.cpu_s / usual.cpu_s:.1f}x"
            f" | {usual.peak_mb:.0f} | {large.peak_mb / usual.peak_mb:.1f}x |",
            flush=True,
        )
    return True


if __name__ == "__main__":
    modes = {"refusals": refusals, "growth": growth}
    if len(sys.argv) not in (2, 3) or sys.argv[1] not in modes:
        sys.exit(__doc__)
    sys.exit(0 if modes[sys.argv[1]]("".join(sys.argv[2:])) else 1)
