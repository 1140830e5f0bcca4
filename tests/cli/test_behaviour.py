"""Behaviours from the command line: tuning, the files that they use, and export."""

import re
import shutil
import unittest
from pathlib import Path

import h5py
from samples import RACER, build_game
from support import PACESETTER, ROOT, RUNNER, TWIN, Case, full_only, sets, snapshot

FEW = sets("learner={population: 6, episodes: 3}", "validation.episodes=8")

CORRIDOR = ROOT / "tests/tasks/corridor.c"

# Every other kind acts in it, alone or in a blend.
PATCHWORK = """\
ties: random
states:
  net: {use: skills/net, go_to: {table: seconds > 2..6, mixed: seconds > 2..6}}
  table: {use: skills/table.h5, min_seconds: 2, go_to: {tree: true, inner: true}}
  tree: {use: skills/tree.h5, go_to: {net: seconds > 3, mixed: seconds > 3}}
  inner: {use: skills/inner.h5, go_to: {net: seconds > 4}}
  mixed:
    choose: blend
    go_to: {table: seconds > 2}
    states:
      steady: {use: skills/steady.h5, weight: 0.3 (0..1)}
      caller: {use: skills/caller.fcl, weight: cell > 1, do: {stride: -1}}
"""
INNER = "use: skills/net\ndo: {call: seat * 0.2..0.6}\n"
CALLER = """Engine: caller
InputVariable: cell
  range: 0 5
  term: far Ramp 0 5
  term: near Ramp 5 0
OutputVariable: call
  range: 0 2
  defuzzifier: WeightedAverage
  default: 0
  term: loud Constant 2
  term: soft Constant 0
RuleBlock: rules
  rule: if cell is far then call is loud
  rule: if cell is near then call is soft
"""


def behaviour(path):
    return sets(f'controller={{kind: behaviour, file: "{path}"}}')


class Behaviour(Case):
    def digest(self, *arguments):
        return self.result("eval", *arguments, "--episodes", 300)["digest"]

    @full_only
    def test_the_examples_beat_their_starting_values(self):
        for name, file in (("guard-behaviour", "guard"), ("guard-planner", "planner")):
            config = ROOT / f"configs/{name}.yaml"
            written = ROOT / f"configs/behaviours/{file}.yaml"
            start = self.result("eval", written, "--config", config, "--episodes", 4000, *TWIN)
            self.call("train", config, "--iterations", 15)
            tuned = self.result("eval", f"runs/{name}", "--episodes", 4000, *TWIN)
            self.assertGreater(start["success_ci95"][0], 0.5)
            self.assertGreater(tuned["success_ci95"][0], start["success_ci95"][1])

    def make_skills(self):
        Path("c.yaml").write_text(f'task: "{CORRIDOR}"\nseats: 5\nparameters: {{stride_ticks: 3}}')
        train = ["train", "c.yaml", *FEW, "--iterations", 1, *TWIN]
        mindful = sets("controller={hidden: [4], memory: 2, decision_ticks: 3}")
        self.call(*train, *mindful, "--out", "skills/net")
        others = {
            "table": ["controller=qtable", "learner={kind: qlearn, episodes: 9}"],
            "tree": ["controller=tree", "learner={kind: gp, population: 20, episodes: 2}"],
            "steady": ["controller=vector"],
        }
        for name, settings in others.items():
            self.call(*train, *sets(*settings), "--out", name)
            self.call("export", name, "-o", f"skills/{name}.h5")
        Path("inner.yaml").write_text(INNER)
        self.call("export", "inner.yaml", "--config", "c.yaml", "-o", "skills/inner.h5")
        Path("caller.fll").write_text(CALLER)
        self.call("export", "caller.fll", "-o", "skills/caller.fcl")

    def test_every_kind_acts_in_it_alike_on_the_device_in_the_game_and_from_its_yaml(self):
        self.make_skills()
        Path("patchwork.yaml").write_text(PATCHWORK)
        train = ["train", "c.yaml", *FEW, *behaviour("patchwork.yaml"), "--iterations", 2]
        self.refused([*train, "--out", "skills/net", "--overwrite"], "training will replace")
        on_device = self.result(*train, "--out", "run")
        self.assertEqual(self.result(*train, *TWIN)["digest"], on_device["digest"])
        wanted = self.digest("run", *TWIN)
        # A controller that is still at its path keeps that path.
        self.call("export", "run", "-o", "near.yaml")
        moved = re.findall(r"near-[\w.-]+", Path("near.yaml").read_text())
        self.assertEqual(moved, ["near-1-net.h5", "near-4-inner.yaml"])
        shutil.rmtree("skills")
        Path("far").mkdir()
        self.call("export", "run", "-o", "far/tuned.yaml")
        self.call("export", "far/tuned.yaml", "--config", "c.yaml", "-o", "again.h5")

        self.call("export", "run", "--world", "-o", "world.h")
        self.call("export", "run", "-o", "brain.h")
        for flags in (["-DFROM_HEADER", '-DBRAIN_SENSE_NAMES="cell","seat"'], []):
            build_game(self, CORRIDOR, *flags)
            self.assertEqual(self.shell("./game", 300, "run/best.h5").strip(), wanted)
        self.assertEqual(self.shell("./game", 300, "again.h5").strip(), wanted)

    def test_a_used_controller_alone_acts_as_it_does_itself_also_as_an_opponent(self):
        Path("paced.yaml").write_text(f'use: "{PACESETTER}"\n')
        world = ["--config", RUNNER, *sets("opponents=paced.yaml"), *TWIN]
        self.assertEqual(
            self.digest("paced.yaml", *world), self.digest(PACESETTER, "--config", RUNNER, *TWIN)
        )

    def test_a_run_resumes_carries_over_and_exports_its_interval(self):
        Path("b.yaml").write_text("# Mine.\ndo:\n  stride: 3..9 - cell\n")
        Path("c.yaml").write_text(f'task: "{CORRIDOR}"')
        train = ["train", "c.yaml", *FEW, *behaviour("b.yaml"), *TWIN]
        train += sets("controller.decision_ticks=2")
        whole = self.result(*train, "--iterations", 3, "--out", "whole")
        self.call(*train, "--iterations", 1)
        resumed = self.result(*train, "--iterations", 3, "--resume")
        self.assertEqual(resumed["digest"], whole["digest"])

        before = snapshot(Path("whole"))
        self.refused(["export", "whole", "-o", "b.yaml"], "written or edited by hand")
        self.refused(["export", "whole", "-o", "whole/config.yaml"], "written or edited by hand")
        self.refused(["export", PACESETTER, "-o", "p.yaml"], "has no states")
        self.refused(["export", "whole", "-o", "b.onnx"], "behaviour")
        self.assertEqual(snapshot(Path("whole")), before)
        self.call("export", "whole", "-o", "tuned.yaml")
        tuned = Path("tuned.yaml").read_text()
        self.assertRegex(tuned, r"^# Mine.\ndecision_ticks: 2\ndo:\n.*: [\d.]+ \(3..9\) - cell")
        self.call("export", "tuned.yaml", "-o", "tuned.yaml")
        self.assertEqual(Path("tuned.yaml").read_text(), tuned)

        Path("b.yaml").write_text("let: {slow: 0..1}\ndo: {stride: 8 (0..20) - cell - slow}")
        self.refused([*train, "--resume"], "has changed")
        still = sets("learner.mutation_rate=0", "learner.crossover_rate=0")
        said = self.call(*train, *still, "--from", "whole", "--iterations", 1, "--out", "on")[1]
        self.assertIn("a range that is new: 'slow'", said)
        value = re.search(r"([\d.]+) \(3", tuned)[1]
        carried = re.search(r"([\d.]+) \(0..20", self.result("inspect", "on")["description"])[1]
        self.assertEqual(carried, value)

    def test_infer_carries_the_state_from_row_to_row(self):
        Path("door.yaml").write_text(
            "tick_seconds: 0.5\nstates:\n  shut: {go_to: {'open \"??!': push}}\n"
            "  'open \"??!': {do: {angle: 90 * seconds}, go_to: {shut: seconds > 1}}\n"
        )
        Path("rows.csv").write_text("push\n0\n1\n0\n0\n0\n")
        out = self.call("infer", "door.yaml", "rows.csv", *TWIN)[0]
        self.assertEqual(out.split(), ["angle", "0", "0", "45", "90", "0"])
        self.call("export", "door.yaml", "-o", "door.h")
        Path("main.c").write_text(
            '#include "door.h"\n#include <stdio.h>\nint main(void) {\n'
            "float push = 1, memory[DOOR_MEMORY] = {0}, angle;\n"
            'for (int i = 0; i < 3; i++) {\nprintf("%s,", door_state_name(memory));\n'
            "door_act(&push, memory, &angle);\n}\nreturn !door_check();\n}\n"
        )
        self.shell("cc", "-std=c99", "-Wall", "-Werror", "main.c", "-lm")
        self.assertEqual(self.shell("./a.out"), ',shut,open "??!,')

    def test_with_no_task_a_trees_numbers_do_not_limit_the_other_states(self):
        Path("slow.tree").write_text("if seen < 0.5\n  effort = 0.25\n")
        Path("b.yaml").write_text(
            "states:\n  walk: {use: slow.tree, go_to: {run: seen}}\n  run: {do: {effort: 1}}\n"
        )
        Path("rows.csv").write_text("seen\n0\n1\n")
        out = self.call("infer", "b.yaml", "rows.csv", *TWIN)[0]
        self.assertEqual(out.split(), ["effort", "0.25", "1"])

    def test_an_edited_file_is_sealed_again_or_refused(self):
        self.call("export", RACER, "--config", RUNNER, "-o", "racer.h5")

        def edited(name, change):
            shutil.copy("racer.h5", "edited.h5")
            with h5py.File("edited.h5", "r+") as file:
                words = change(file[name].asstr()[()]).encode()
                del file[name]
                file.create_dataset(name, data=words, dtype=h5py.string_dtype(length=len(words)))
            return ["export", "edited.h5", "--reseal", "-o", "edited.h5"]

        self.call(*edited("controller/source_0", lambda old: old.replace("30 (5", "41 (5")))
        self.assertIn("41 (5..60)", self.result("inspect", "edited.h5")["description"])
        for name, change, words in (
            ("source_0", lambda old: old.replace("gap_m", "gap"), "source_0:12: the task has no"),
            ("source_0", lambda old: old.replace("surge.yaml", str(RACER)), "lacks this file"),
            ("uses_0", lambda old: old.replace("source_1", "source_0"), "would include itself"),
            ("part_0/kind", lambda old: "behaviour", "does not suit"),
        ):
            self.refused(edited(f"controller/{name}", change), words)

    def test_the_manuals_examples_are_read(self):
        page = (ROOT / "docs/kinds/behaviour.md").read_text()
        Path("tactics.fll").write_text(re.search(r"```fll\n(.*?)```", page, re.S)[1])
        shutil.copy(ROOT / "configs/behaviours/guard.yaml", ".")
        self.call("train", ROOT / "configs/chase.yaml", *FEW, "--iterations", 1, *TWIN)
        examples = re.findall(r"```yaml\n(.*?)```", page, re.S)
        self.assertGreater(len(examples), 3)
        for example in examples:
            Path("example.yaml").write_text(example)
            config = ROOT / "configs/guard-behaviour.yaml"
            said = self.call("export", "example.yaml", "--config", config, "-o", "example.h5")[1]
            self.assertNotIn("warning", said)


if __name__ == "__main__":
    unittest.main()
