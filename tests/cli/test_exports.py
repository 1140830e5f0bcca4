"""An export acts as its run does, whatever its names."""

import unittest
from pathlib import Path

from support import ROOT, TwinCase, sets

CONFIG = f"""task: {ROOT / "configs/cartpole.c"}
learner: {{population: 8, episodes: 2}}
validation: {{episodes: 4}}
iterations: 2
"""
RULES = """Engine: pole
InputVariable: angle_rad
  range: -0.05 0.05
  lock-range: true
  term: left Triangle -0.06 -0.04 -0.01
  term: right Triangle 0.01 0.04 0.06
OutputVariable: force_n
  range: -10 10
  lock-previous: true
  default: 10
  term: left Constant -10
  term: right Constant 10
RuleBlock:
  rule: if angle_rad is left then force_n is left
  rule: if angle_rad is right then force_n is right
"""


class Exports(TwinCase):
    def train(self, *settings):
        Path("pole.yaml").write_text(CONFIG)
        self.call("train", "pole.yaml", *sets(*settings, "controller.decision_ticks=3"))

    def play(self, controller):
        return self.result("eval", controller, "--config", "pole.yaml", "--episodes", 40)["digest"]

    def assert_acts_the_same(self, name, *flags):
        self.call("export", "runs/pole", "-o", name, *flags)
        self.assertEqual(self.play(name), self.play("runs/pole"), name)
        self.assertEqual(self.result("inspect", name)["decision_ticks"], 3)

    def test_rules_keep_the_interval_and_what_fcl_has_no_words_for(self):
        Path("a.fll").write_text(RULES)
        self.train("controller={kind: fuzzy, file: a.fll, tune: sets}")
        self.assert_acts_the_same("b.fll")
        for dialect in ("fuzzylite", "jfuzzylogic"):
            self.assert_acts_the_same(f"{dialect}.fcl", "--dialect", dialect)
        go_on = sets("controller={kind: fuzzy, file: jfuzzylogic.fcl, tune: sets}")
        self.call("train", "pole.yaml", *go_on, "--out", "on")
        shown = self.result("inspect", "on")
        self.assertEqual(shown["decision_ticks"], 3)
        self.assertIn("Tuning changed", shown["description"])
        self.assertIn("lock-range: angle_rad", shown["description"])

    def test_trees_keep_the_interval(self):
        self.train("controller=tree", "learner.kind=gp")
        self.call("export", "runs/pole", "-o", "a.tree")
        self.assertEqual(self.play("a.tree"), self.play("runs/pole"))
        Path("a.tree").write_text("decision_ticks 0\nforce_n = 10\n")
        self.refused(["eval", "a.tree", "--config", "pole.yaml"], "a.tree:1:", "whole number")

    def test_a_behaviour_keeps_its_clock_outside_the_task(self):
        Path("a.yaml").write_text(
            "script:\n- {seconds: 0.12 (0.1..0.14), force_n: 10}\n- {seconds: 1, force_n: -10}\n"
        )
        self.train("controller={kind: behaviour, file: a.yaml}")
        self.assert_acts_the_same("b.yaml")
        sense = self.result("inspect", "runs/pole")["senses"][0]["name"]
        Path("rows.csv").write_text(f"tick,{sense}\n" + "0,0\n" * 4)
        for name in ("runs/pole", "b.yaml"):
            actions = self.result("infer", name, "rows.csv")["actions"]
            self.assertEqual(actions, {"force_n": [10, 10, -10, -10]})

    def test_a_headers_check_sees_an_error_that_changes_no_choice(self):
        self.train("controller={kind: mlp}")
        self.call("export", "runs/pole", "-o", "net.h")
        Path("game.c").write_text("""#include "net.h"
            #include <stdio.h>
            int main(void) {
                float action;
                for (int row = 0; row < NET_OWN_ANSWERS; row++) {
                    net_act(net_own_senses.floats + row * NET_SENSES, 0, &action);
                    printf("%g ", action);
                }
                printf("%d", net_check());
            }""")
        self.shell("cc", "game.c", "-lm")
        *choices, passed = self.shell("./a.out").split()
        self.assertEqual(passed, "1")
        header = Path("net.h").read_text()
        Path("net.h").write_text(header.replace("net_own_STAMPEDE_FMA_(a, b, c)", "a * b + c"))
        self.shell("cc", "game.c", "-lm")
        self.assertEqual(self.shell("./a.out").split(), [*choices, "0"])

    def test_names_in_any_script_make_a_header(self):
        Path("a.fll").write_text(
            "InputVariable: 距離\nterm: 近 Ramp 1 0\nInputVariable: 速度\nterm: 速 Ramp 0 1\n"
            "InputVariable: größe°😀\nOutputVariable: сила\nterm: да Constant 2\n"
            "OutputVariable: угол\nterm: да Constant 3\n"
            "RuleBlock:\nrule: if 距離 is 近 and 速度 is 速 then сила is да and угол is да\n"
        )
        self.call("export", "a.fll", "-o", "猫.h")
        self.assertIn("// 速度: ", Path("猫.h").read_text())
        Path("game.c").write_text("""#include "猫.h"
            int main(void) {
                float senses[U732B_SENSES] = {0}, actions[U732B_ACTIONS];
                senses[U732B_SENSE_U901FU5EA6] = senses[U732B_SENSE_GRU00F6U00DFEU00B0U1F600] = 1;
                u732b_act(senses, 0, actions);
                return !u732b_check() || actions[U732B_ACTION_U0443U0433U043EU043B] != 3;
            }""")
        self.shell("cc", "-std=c99", "-pedantic-errors", "game.c", "-lm")
        self.shell("./a.out")


if __name__ == "__main__":
    unittest.main()
