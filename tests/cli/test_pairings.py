"""Every pairing of the program's tasks, controllers and learners trains, or says why not."""

import itertools
import math
import re
import unittest
from pathlib import Path

from support import FULL, SANITIZED, TwinCase, sets

SMALL = {
    "ga": "episodes: 2, population: 4",
    "es": "episodes: 2, population: 4",
    "cma": "episodes: 2, population: 4",
    "gp": "episodes: 2, population: 4",
    "elites": "episodes: 2, population: 4, high: 1, metrics: METRIC",
    "qlearn": "episodes: 2, self_play: 0",
    "qnet": "episodes: 2, updates: 2, replay: 50",
    "ppo": "worlds: 2, horizon: 8",
    "imitate": "recordings: play.csv, updates: 2",
}
# The quick tier trains each controller on one task, with every learner. So does any tier with
# these, whose kernels are slow to compile.
SLOW = ("ppo", "imitate")
SAMPLED = {
    "mlp": "runner",
    "qtable": "runner",
    "fuzzy": "athlete",
    "vector": "athlete",
    "tree": "door",
    "behaviour": "runner",
}


def rule_base(file):
    """One rule, over the first sense and all the actions that `inspect` found in `file`."""
    sense = file["senses"][0]
    lines = ["Engine: any", f"InputVariable: {sense['name']}"]
    lines.append(f"term: high Ramp {sense['low']} {sense['high']}")
    for action in file["actions"]:
        lines += [f"OutputVariable: {action['name']}", "defuzzifier: WeightedAverage"]
        lines += [f"term: {end} Constant {action[end]}" for end in ("low", "high")]
    conclusions = " and ".join(f"{action['name']} is high" for action in file["actions"])
    return "\n".join([*lines, "RuleBlock:", f"rule: if {sense['name']} is high then {conclusions}"])


def allowed(choices, controller, learner):
    if controller == "tree" or learner == "gp":
        return (controller, learner) == ("tree", "gp")
    if controller == "qtable" or learner == "qlearn":
        return 0 < choices <= 256 and (controller, learner) == ("qtable", "qlearn")
    if learner in ("ppo", "imitate"):
        return controller == "mlp"
    return learner != "qnet" or (choices > 0 and controller == "mlp")


class Pairings(TwinCase):
    def test_each_trains_or_is_refused_with_a_reason(self):
        page = self.call("help", "config")[0]
        tasks = re.findall(r"`(\w+)`", re.search(r"^\| `task` \| (.*?) \|", page, re.M)[1])
        kinds = [
            re.findall(rf"^## `{part}`, kind `(\w+)`", page, re.M)
            for part in ("controller", "learner")
        ]
        self.assertGreater(len(tasks) * len(kinds[0]) * len(kinds[1]), 40)
        self.assertEqual(set(SAMPLED), set(kinds[0]))
        self.assertLessEqual(set(SAMPLED.values()), set(tasks))
        for task in tasks:
            Path("c.yaml").write_text(f"task: {task}\nseats: 1\nmax_ticks: 20\niterations: 2\n")
            self.call("train", "c.yaml", "--overwrite", "--out", "runs/start")
            Path("play.csv").touch()
            file = self.result("inspect", "runs/start")
            said = self.refused(["train", "c.yaml", *sets("learner=elites")], "one to three")
            metric = re.search(r"Choose from: (\w+)", said)[1]
            Path("rules.fll").write_text(rule_base(file))
            action = file["actions"][0]
            Path("states.yaml").write_text(
                f"do: {{{action['name']}: {action['low']}..{action['high']}}}"
            )
            choices = math.prod(len(each["choices"]) for each in file["actions"])
            for controller, learner in itertools.product(*kinds):
                train = ["train", "c.yaml", "--overwrite"]
                train += sets(
                    f"controller={controller}",
                    f"learner={{kind: {learner}, {SMALL[learner]}}}".replace("METRIC", metric),
                )
                train += sets("controller.file=rules.fll") if controller == "fuzzy" else []
                train += sets("controller.file=states.yaml") if controller == "behaviour" else []
                with self.subTest(task=task, controller=controller, learner=learner):
                    if not allowed(choices, controller, learner):
                        self.assertRegex(
                            self.refused(train), "cannot train|are choices|combinations"
                        )
                    elif task == SAMPLED[controller] or (FULL or SANITIZED) and learner not in SLOW:
                        if learner == "imitate":
                            self.call("record", "runs/start", "-o", "play.csv", "--overwrite")
                        self.assertEqual(self.result(*train)["iterations"], 2)


if __name__ == "__main__":
    unittest.main()
