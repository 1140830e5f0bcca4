"""A designer's way with a rule base: try it, tune it, see what changed, and take it back."""

import re
import unittest
from pathlib import Path

import h5py
from support import DIAL, PACESETTER, RUNNER, SMALL, TwinCase, sets

FAN = """(* A fan: ünïcode *)
function_block fan
var_input heat : real; damp : real; end_var
var_output speed : real; end_var
fuzzify heat term cold := (0, 1) (10, 0); term hot := (0, 0) (10, 1); end_fuzzify
fuzzify damp term wet := (0, 0) (1, 1); end_fuzzify
defuzzify speed term low := 0; term high := 100; method : cogs; default := nc; end_defuzzify
ruleblock main and : min; accu : max;
  rule 1 : if heat is hot or heat is cold and damp is wet then speed is high; // the usual
  rule 2 : if heat is cold and damp is wet then speed is low;
end_ruleblock
end_function_block
"""

TUNING = sets(
    f"controller={{kind: fuzzy, file: {PACESETTER}}}",
    "controller.tune=[conclusions, sets, outputs, weights]",
    "controller.lock_rules=[1, pace.6]",
    "controller.lock_sets=speed_mps.walking",
    "learner.mutation_rate=0.2",
    "learner.mutation_size=0.05",
)


class RuleBases(TwinCase):
    def setUp(self):
        super().setUp()
        Path("fan.fcl").write_bytes(FAN.replace("\n", "\r\n").encode("utf-16"))
        Path("rows.csv").write_text("note;DAMP;Heat\na;0;0\nb;0,25;7,5\nc;0;0\n")

    def test_infer_finds_columns_by_name_and_holds_the_last_value(self):
        out, err = self.call("infer", "fan.fcl", "rows.csv")
        self.assertEqual(out, "speed\nnan\n50\n50\n")
        self.assertIn("dialect jfuzzylogic (detected", err)
        out, err = self.call("infer", "fan.fcl", "rows.csv", "--dialect", "IEC", "--commitments")
        self.assertEqual(out, "speed,speed_low,speed_high\nnan,0,0\n75,0.25,0.75\n75,0,0\n")
        self.assertNotIn("detected", err)
        Path("long.csv").write_text("heat,damp\n7.5,0.25\n" + "0,0\n" * 3000)
        self.call("export", "fan.fcl", "-o", "fan.h5")
        held = self.result("infer", "fan.h5", "long.csv", "--backend", "c")
        self.assertEqual(held["actions"], {"speed": [50] * 3001})

    def test_infer_refuses_what_it_cannot_use(self):
        Path("few.csv").write_text("heat\n1\n")
        Path("word.csv").write_text("heat,damp\n1,1\n2,much\n")
        self.refused(["infer", "fan.fcl"], "INPUTS.csv")
        self.refused(["infer", "rows.csv", "fan.fcl"], "controller comes first")
        self.refused(["infer", "fan.fcl", "few.csv"], "few.csv", "damp")
        self.refused(["infer", "fan.fcl", "word.csv"], "word.csv:3", "much")
        self.refused(["infer", "fan.fcl", "rows.csv", "--dialect", "fuzylite"], "'fuzzylite'")
        self.refused(["infer", PACESETTER, "rows.csv", "--dialect", "iec"], "this is FLL")

    def test_infer_runs_a_network_as_its_task_would(self):
        self.call("train", DIAL, "--out", "dial")
        ports = self.result("inspect", "dial")
        names = [sense["name"] for sense in ports["senses"]]
        Path("dial.csv").write_text(
            "\n".join(",".join(row) for row in (names, ["nan"] * len(names)))
        )
        actions = self.result("infer", "dial", "dial.csv")["actions"]
        for action in ports["actions"]:
            self.assertTrue(action["low"] <= actions[action["name"]][0] <= action["high"])
        self.refused(["infer", "dial", "dial.csv", "--commitments"], "only a rule base")
        self.refused(["export", "dial", "-o", "dial.fll"], "has no rules")

    def test_an_export_replaces_only_an_export_that_nobody_has_edited(self):
        for name in ("out.fll", "out.fcl"):
            self.call("export", "fan.fcl", "-o", name)
            self.call("export", "fan.fcl", "-o", name, "--dialect", "iec")
            edited = Path(name).read_text().replace("100", "90")
            self.assertIn("ünïcode", edited)
            Path(name).write_text(edited)
            self.refused(["export", "fan.fcl", "-o", name], "edited by hand")
            self.assertEqual(Path(name).read_text(), edited)
        self.refused(["export", "fan.fcl", "-o", "fan.fcl"], "by hand")
        self.refused(["export", PACESETTER, "-o", "pace.fcl"], "pacesetter.fll:25", "First")
        self.assertFalse(Path("pace.fcl").exists())

    def judge(self, *arguments):
        return self.result("eval", *arguments, "--episodes", 200)

    def test_a_tuned_rule_base_comes_back_readable_and_acts_the_same(self):
        Path("tune.yaml").write_text(f"task: runner\nopponents: {PACESETTER}\n")
        train = ["train", "tune.yaml", *SMALL, *TUNING, "--out", "run"]
        self.call(*train, "--iterations", 4)
        self.call(*train, "--iterations", 12, "--resume")
        described = self.call("inspect", "run")[0]
        self.assertRegex(described, r"Tuning changed \d of the 6 rules; 2 could not change")
        self.assertRegex(described, r"#   \w+\.\w+ (lies|is) .*: \w+ .* \(was \w+ ")
        self.call("export", "run", "-o", "tuned.fll")
        tuned = Path("tuned.fll").read_text()
        start = PACESETTER.read_text().splitlines()
        for kept in [line for line in start if re.search("^#|walking|is abundant", line)]:
            self.assertIn(kept + "\n", tuned)
        judged = self.judge("run")
        self.assertEqual(self.judge("tuned.fll", "--config", "tune.yaml"), judged)
        self.assertGreater(judged["success_rate"], 0.5)  # the pace-setter wins a third

        with h5py.File("run/best.h5", "r+") as file:
            del file["controller/rule_base"]
            file["controller/rule_base"] = PACESETTER.read_text()
        self.call("export", "run/best.h5", "-o", "edited.h5", "--reseal")
        self.assertNotIn("Tuning", self.call("inspect", "edited.h5")[0])
        self.assertEqual(self.judge("edited.h5"), self.judge(PACESETTER, "--config", "tune.yaml"))

    def test_each_seat_holds_its_own_last_value_for_one_episode(self):
        rules = (
            "InputVariable: speed_mps\n term: slow Rectangle 0.1 1\n"
            "OutputVariable: acceleration_mps2\n default: 2\n lock-previous: {}\n"
            " term: push Constant 1\n"
            "RuleBlock:\n rule: if speed_mps is slow then acceleration_mps2 is push\n"
        )
        # From rest both sprint for a tick, and then push. A memory that outlived its episode, or
        # came from another seat, would push from the start.
        Path("holds.fll").write_text(rules.format("true"))
        Path("plain.fll").write_text(rules.format("false").replace("0.1 1", "0.1 99"))
        wanted = self.judge("plain.fll", "--config", RUNNER, *sets("opponents=plain.fll"))
        holding = ["holds.fll", "--config", RUNNER, *sets("opponents=holds.fll")]
        self.assertEqual(self.judge(*holding, "--launch-ticks", 3), wanted)
        self.assertEqual(self.judge(*holding, "--backend", "c"), wanted)


if __name__ == "__main__":
    unittest.main()
