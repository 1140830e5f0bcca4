"""Small trained controllers of every kind, and a game that plays them."""

import re
from pathlib import Path

import numpy as np
from support import FUZZY, HERD, ROOT, RUNNER, SANITIZED, SMALL, STAMPEDE, TWIN, sets

BUILD = Path(STAMPEDE).parent
STRICT = ["-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter"]
RUNNER_TASK = ROOT / "kernels/tasks/runner.c"
RACER = ROOT / "tests/behaviours/racer.yaml"
OPENER = ROOT / "configs/door.tree"
BINNED = ["controller.one_hot=gap_m", "controller.binned=[adp_j, speed_mps]"]
CHANCY = ["controller.activation=tanh", "controller.memory=1", "controller.temperature=0.5"]
HUMAN = sets(
    *(
        f"controller.{key}"
        for key in """reaction_s=0.5 hold_s=0.5 sense_noise=0.05
    action_noise=0.1 travel_s=2 reach=0.8""".split()
    )
)

# Mamdani, with curved sets and a memory.
MOODY = """Engine: moody
InputVariable: speed_mps
  range: 0 20
  term: slow Gaussian 2 1.5
  term: fast Ramp 6 9
InputVariable: adp_j
  range: 0 10000
  term: little Ramp 3000 500
OutputVariable: acceleration_mps2
  range: -2 2
  aggregation: Maximum
  defuzzifier: Centroid 100
  default: 1
  lock-previous: true
  term: brake Triangle -2 -1 0.5
  term: push Triangle 0 2 2
RuleBlock: rules
  conjunction: AlgebraicProduct
  implication: Minimum
  activation: Threshold > 0.05
  rule: if speed_mps is slow then acceleration_mps2 is push
  rule: if speed_mps is fast and adp_j is little then acceleration_mps2 is brake
"""

# For each kind: a name, a config, its settings, and its task's file.
SAMPLES = {
    "mlp": [
        ("relu", RUNNER, SMALL, RUNNER_TASK),
        ("binned", RUNNER, [*SMALL, *sets(*BINNED, "controller.activation=sigmoid")], RUNNER_TASK),
        ("mindful", RUNNER, [*SMALL, *sets(*BINNED, "controller.memory=3")], RUNNER_TASK),
        ("herd", HERD, sets("seats=5", "controller.activation=tanh"), HERD.with_suffix(".c")),
        ("chancy", HERD, sets("seats=5", *CHANCY), HERD.with_suffix(".c")),
    ],
    "fuzzy": [
        ("grid", FUZZY, [*SMALL, *sets("controller.tune=[conclusions, sets]")], RUNNER_TASK),
        (
            "moody",
            FUZZY,
            sets(
                "controller={kind: fuzzy, file: moody.fll, tune: sets, decision_ticks: 3}",
                "learner={population: 4, episodes: 2}",
                "validation.episodes=8",
            ),
            RUNNER_TASK,
        ),
    ],
    "vector": [
        (
            "tuned",
            HERD,
            sets("seats=5", "controller={kind: vector}"),
            HERD.with_suffix(".c"),
        ),
    ],
    "behaviour": [
        (
            "racer",
            RUNNER,
            [*SMALL, *sets(f'controller={{kind: behaviour, file: "{RACER}"}}')],
            RUNNER_TASK,
        ),
    ],
    "tree": [
        (
            "opener",
            ROOT / "tests/tasks/door.yaml",
            [*SMALL, *sets("learner.layers.reach.iterations=2", f'controller.file="{OPENER}"')],
            ROOT / "kernels/tasks/door.c",
        ),
    ],
    "qtable": [
        ("table", ROOT / "configs/runner-qtable.yaml", sets("learner.self_play=0"), RUNNER_TASK),
    ],
}


def all_kinds(case):
    return re.findall(r"^## `controller`, kind `(\w+)`", case.call("help", "config")[0], re.M)


def train_samples(case, kinds=None, of_each=None):
    """Trains each into a folder of its name, and gives the names and the tasks' files. A kind that
    the program has and SAMPLES lacks is an error."""
    Path("moody.fll").write_text(MOODY)
    trained = []
    for kind in kinds or all_kinds(case):
        for name, config, settings, task in SAMPLES[kind][:of_each]:
            case.call(
                "train", config, *settings, "--iterations", 4, "--out", name, "--backend", "c"
            )
            trained.append((name, task))
    return trained


def train_masked(case):
    """As train_samples, for a network with action masks."""
    market = ROOT / "tests/tasks/market.yaml"
    case.call("train", market, *SMALL, "--out", "masked", "--backend", "c")
    return [("masked", market.with_suffix(".c"))]


def timed_market():
    """Writes the task with masks, with a tick's length. Gives its config."""
    task = (ROOT / "tests/tasks/market.c").read_text()
    Path("timed.c").write_text(task + "STAMPEDE_TICK_SECONDS(0.25f);\n")
    Path("timed.yaml").write_text("task: timed.c\n")
    return "timed.yaml"


def train_limited(case):
    """As train_samples, for a network with every human limit, a memory and masks."""
    settings = [*SMALL, *HUMAN, *sets("controller.memory=1"), "--iterations", 2]
    case.call("train", timed_market(), *settings, "--out", "limited", *TWIN)
    return [("limited", Path("timed.c").resolve())]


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


def build_game(case, task, *flags):
    """With a game's ordinary flags, under which a compiler would fuse a * b + c."""
    paths = ["-I.", f"-I{ROOT}", f"-I{ROOT}/include", f'-DTASK="{task}"']
    flags = [*flags, *(["-fsanitize=address,undefined"] if SANITIZED else [])]
    library = ["-x", "none", BUILD / "host/runtime/libstampede_runtime.a", "-lm"]
    source = ROOT / "tests/runtime/game.c"
    compiler = ["c++" if "c++" in flags else "cc", "-O2", "-march=native"]
    case.shell(*compiler, *STRICT, *paths, *flags, source, *library, "-o", "game")
