"""Action masks, and choosing senses and actions. In market.c a forbidden choice pays NaN, which
would show as a warning in training and stop `eval`."""

import os
import re
import runpy
import unittest
from pathlib import Path

import h5py
import numpy as np
from corridor import learnt
from numpy.testing import assert_allclose
from samples import all_kinds, build_game
from support import FULL, ROOT, TWIN, Case, full_only, full_or_sanitized, sets


def controller(*settings):
    return sets(*(f"controller.{setting}" for setting in settings))


MARKET = ROOT / "tests/tasks/market.yaml"
TASK = MARKET.with_suffix(".c")
FEW = sets("learner.population=8", "learner.episodes=2")
TABLE = controller("kind=qtable", "senses=crowd", "bins=1") + sets("learner.kind=qlearn")
NETWORK = controller("senses=crowd", "hidden=[]") + sets("learner.kind=qnet")
# With a discount of 0.5, what follows a tick is worth the best mean reward of one.
BEST_REWARD = (0.25 * 4 + 0.75 * 1) - 0.5 * 0.5
Q_VALUES = np.array([[goods - 0.5 * seller for seller in (0, 1)] for goods in (0, 1, 4)]) + 1.5

RULES = """InputVariable: crowd
  term: thick Ramp 0 1
  term: thin Ramp 1 0
OutputVariable: goods
  term: much Constant 4
  term: none Constant 0
OutputVariable: seller
  term: second Constant 1
RuleBlock:
  rule: if crowd is thick then goods is much and seller is second
  rule: if crowd is thin then goods is none
"""
STATES = """states:
  network: {use: mlp, go_to: {table: crowd > 0.5 (0.4..0.6)}}
  table: {use: qtable, go_to: {rules: crowd > 0.5}}
  rules: {use: rules.fll, go_to: {fixed: crowd > 0.5}}
  fixed: {do: {goods: 4, seller: 0}, go_to: {network: crowd > 0.5}}
"""
# The behaviour comes last, since it uses others.
KINDS = {
    "mlp": FEW,
    "qtable": TABLE,
    "fuzzy": [*FEW, *controller("kind=fuzzy", "file=rules.fll")],
    "vector": [*FEW, *controller("kind=vector")],
    "tree": [*FEW, *controller("kind=tree", "senses=crowd"), *sets("learner.kind=gp")],
    "behaviour": [*FEW, *controller("kind=behaviour", "file=states.yaml")],
}


class MarketCase(Case):
    def train(self, name, *more, way=TWIN, config=MARKET):
        _, err = self.call("train", config, *more, *way, "--out", name, "--overwrite")
        self.assertNotIn("warning", err)
        return self.result("inspect", name)

    def digest(self, *more):
        return self.result("train", MARKET, *more, "--overwrite")["digest"]

    def edit_task(self, *pairs):
        text = TASK.read_text()
        for old, new in pairs:
            text, count = re.subn(old, new, text)
            self.assertTrue(count, old)
        Path("market.c").write_text(text)
        Path("market.yaml").write_text(MARKET.read_text())
        return "market.yaml"

    def play_in_game(self, name, with_header):
        wanted = self.result("eval", name, "--episodes", 200, *TWIN)["digest"]
        if not Path("world.h").exists():
            self.call("export", name, "--world", "-o", "world.h")
            build_game(self, TASK)
            os.rename("game", "loader")
        self.assertEqual(self.shell("./loader", 200, f"{name}/best.h5").strip(), wanted)
        if with_header:
            self.call("export", name, "-o", "brain.h")
            Path("check.c").write_text('#include "brain.h"\nint main(){return !brain_check();}')
            self.shell("c++", "-x", "c++", "check.c", "-o", "check")
            self.shell("./check")


class Masks(MarketCase):
    @full_or_sanitized
    def test_every_kind_heeds_them_in_training_the_runtime_and_a_header(self):
        self.assertEqual(set(KINDS), set(all_kinds(self)))
        Path("rules.fll").write_text(RULES)
        Path("states.yaml").write_text(STATES)
        for kind, settings in KINDS.items():
            with self.subTest(kind):
                self.assertEqual(self.train(kind, *settings)["format_version"], 2)
                self.play_in_game(kind, with_header=FULL)
        for kind, name in (("fuzzy", "a.fll"), ("tree", "a.tree"), ("behaviour", "a.yaml")):
            self.assertIn("cannot hold action masks", self.call("export", kind, "-o", name)[1])
        # A rule base reads no flag, but its rows have them.
        flags = "sold_out_0,sold_out_1,sold_out_2,busy_0,busy_1"
        Path("rows.csv").write_text(f"crowd,{flags}\n1,0,0,0,0,0\n1,0,0,1,0,1\n1,nan,1,1,1,1\n")
        actions = self.result("infer", "fuzzy", "rows.csv", *TWIN)["actions"]
        self.assertEqual(actions, {"goods": [4, 1, 0], "seller": [1, 0, 1]})
        recipe = runpy.run_path(str(ROOT / "docs/examples/act.py"))
        for kind in ("mlp", "qtable"):
            with h5py.File(f"{kind}/best.h5") as file:
                own = file["controller"]
                actions = [recipe["act"](own, row, np.zeros(0)) for row in own["answers/senses"]]
                assert_allclose(actions, own["answers/actions"])

    def test_a_table_explores_and_looks_ahead_only_among_what_is_allowed(self):
        blind = ["discount=0.5", "random_share=1", "lambda=0", "hold=false", "episodes=512"]
        self.train("run", *TABLE, *sets(*(f"learner.{key}" for key in blind), "iterations=40"))
        assert_allclose(learnt("values")[0], Q_VALUES.ravel(), atol=0.15)
        judged = self.result("eval", "run", *TWIN)
        self.assertAlmostEqual(judged["mean_return"] / 16, BEST_REWARD, delta=0.02)
        self.play_in_game("run", with_header=True)

    @full_or_sanitized
    def test_a_q_network_does_too(self):
        blind = ["discount=0.5", "random_share=1", "return_steps=1", "target_every=10"]
        self.train("run", *NETWORK, *sets(*(f"learner.{key}" for key in blind), "iterations=60"))
        weights = learnt("population").reshape(-1, 5)
        outputs = np.array([0, -1, -1, -1, -1, -1, 1]) @ weights
        assert_allclose(outputs[:3, None] + outputs[None, 3:], Q_VALUES, atol=0.5)

    @full_only
    def test_lanes_and_a_gpus_forms_give_the_twins_bits(self):
        held = [*TABLE, *sets("learner.count_visits=true", "learner.hold=true")]
        for settings, way in ((held, []), (NETWORK, []), (FEW, ["--form", "seat"])):
            with self.subTest(way=way):
                wanted = self.digest(*settings, *TWIN)
                self.assertEqual(self.digest(*settings, *way, "--launch-ticks", 5), wanted)

    def test_a_mask_that_forbids_everything_stops_at_its_line(self):
        line = 1 + TASK.read_text().split("STAMPEDE_FORBIDDEN")[0].count("\n")
        words = f"market.c:{line}: the mask 'sold_out' forbade every choice of 'goods'"
        rare = sets("parameters.closing_chance=0.002")
        self.refused(["train", MARKET, *rare, *TWIN], words)
        if FULL:
            self.refused(["train", MARKET, *rare, "--overwrite"], words)
            self.assertIn("forbade every choice", self.call("check", MARKET, *rare, status=2)[0])

    @full_or_sanitized
    def test_the_checks_random_actions_heed_them(self):
        self.train("run", *FEW, *sets("check=true"))

    @full_only
    def test_a_controller_from_before_the_masks(self):
        plain = self.edit_task(
            (r"FORBIDDEN\((\w+), \w+, (\d)", r"SENSE_ARRAY(\1, \2, 0, 1"), ("STAMPEDE_NAN", "0")
        )
        self.assertEqual(self.train("old", *FEW, config=plain)["format_version"], 1)
        _, err = self.call("eval", "old", "--config", MARKET, "--episodes", 50, *TWIN)
        self.assertIn("was made without the mask 'sold_out'", err)
        self.assertEqual(self.train("new", *FEW, "--from", "old")["actions"][1]["mask"], "busy")
        self.refused(["eval", "new", "--config", plain], "has the mask 'sold_out'")

    def test_a_mask_must_fit_its_action(self):
        for new, words in (
            ("busy, seller, 3", "'seller' has 2 choices, and this mask has 3 flags"),
            ("busy, tip, 2", "'tip' is a range"),
            ("busy, seler, 2", "no action 'seler'"),
            ("busy, goods, 3", "already has the mask 'sold_out'"),
        ):
            config = self.edit_task(("busy, seller, 2", new))
            self.refused(["train", config], "market.c:17: ", words)


class Choosing(MarketCase):
    def test_arrays_and_patterns_choose_senses_and_other_actions_rest(self):
        chosen = sets('controller={senses: [gossip, "*_1", crowd], actions: ["*S*"]}')
        shown = self.train("run", *FEW, *chosen)
        senses = "gossip_0 gossip_1 sold_out_1 busy_1 crowd sold_out_0 sold_out_2 busy_0"
        self.assertEqual([each["name"] for each in shown["senses"]], senses.split())
        self.assertEqual([each["name"] for each in shown["actions"]], ["goods", "seller"])
        self.assertEqual([each["name"] for each in shown["resting"]], ["tip"])
        self.play_in_game("run", with_header=False)

    def test_what_chooses_nothing_is_refused(self):
        for setting, words in (
            ("senses=x_*", "the pattern 'x_*' fits no sense"),
            ("senses=gosip", "no sense 'gosip'"),
            ("senses=[crowd, CROWD]", "'crowd' is listed twice"),
            ("actions=[good]", "no action 'good'"),
        ):
            self.refused(["train", MARKET, *sets(f"controller.{setting}")], words)


if __name__ == "__main__":
    unittest.main()
