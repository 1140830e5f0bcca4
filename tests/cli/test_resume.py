"""A resume names what has changed, passes over what alters no result, and outlives the run's files
and the release that began it."""

import json
import os
import re
import shutil
import unittest
from pathlib import Path

import h5py
from support import DIAL, PACESETTER, TwinCase, sets, snapshot

RESUME = ["--out", "run", "--resume"]
RULES = """InputVariable: target
  range: -1 1
  term: low Ramp 0 -1
  term: high Ramp 0 1
OutputVariable: dial
  range: -1 1
  term: down Constant -1
  term: up Constant 1
RuleBlock:
  rule: if target is low then dial is down
  rule: if target is high then dial is up
"""


def edit(path, old, new):
    content = Path(path).read_text()
    assert old in content, content
    Path(path).write_text(content.replace(old, new, 1))


class Resume(TwinCase):
    def begin(self, config, *settings):
        """Leaves `run` after 2 iterations, and keeps the digest of 3."""
        train = ["train", config, *settings, "--overwrite", "--iterations"]
        self.wanted = self.result(*train, 3, "--out", "whole")["digest"]
        self.call(*train, 2, "--out", "run")

    def assert_resumes(self, config, *more):
        """Gives what it said."""
        out, said = self.call("train", config, *RESUME, "--iterations", 3, "--json", *more)
        self.assertEqual(json.loads(out)["digest"], self.wanted)
        self.assertEqual(snapshot("run")["metrics.csv"].count(b"\n"), 4)
        return said

    def assert_refuses(self, config, *words, settings=()):
        before = snapshot("run")
        self.refused(["train", config, *RESUME, *sets(*settings)], *words)
        self.assertEqual(snapshot("run"), before)

    def begin_herd(self):
        """A user's task with a grid and an opponent."""
        self.tasks = self.copy_tasks()
        config = self.tasks / "herd.yaml"
        self.call("train", config, "--iterations", 1, "--out", "rival")
        config.write_text(config.read_text() + "opponents: ../rival\n")
        self.begin(config)
        return config

    def edit_settings(self, pattern, replacement):
        """Makes the checkpoint look like another release's."""
        with h5py.File("run/checkpoint.h5", "r+") as file:
            settings, count = re.subn(pattern, replacement, file.pop("run/settings").asstr()[()])
            file["run/settings"] = settings
        self.assertEqual(count, 1)
        self.call("export", "run/checkpoint.h5", "-o", "run/checkpoint.h5", "--reseal")

    def test_a_changed_setting_grid_or_opponent_is_named(self):
        config = self.begin_herd()
        for settings, *words in (
            (["seed=2", "max_ticks=9"], "seed was 1 and is now 2", "max_ticks was 60 and is now 9"),
            (["learner=es"], "learner.kind was ga and is now es"),
            (["parameters.goal_m=[10, 14]"], "parameters.goal_m was 12 and is now [10, 14]"),
            (["opponents=[]"], "the number of opponents was 1 and is now 0"),
            (["opponents=whole"], "opponent 1 has changed (whole)"),
        ):
            self.assert_refuses(config, *words, settings=settings)
        Path("race.yaml").write_text(f'task: runner\nopponents: "{PACESETTER}"')
        self.assert_refuses("race.yaml", "task was herd.c and is now runner")
        edit(self.tasks / "herd.csv", "0.5", "0.75")
        Path("link.yaml").symlink_to(config)
        for named in (config, "link.yaml"):
            self.assert_refuses(named, "the grid 'roughness' has changed", "herd.csv")

    def test_an_edit_to_a_layers_own_grid_is_refused(self):
        tasks = self.copy_tasks()
        shutil.copy(tasks / "herd.csv", tasks / "easy.csv")
        config = tasks / "layers.yaml"
        config.write_text(
            "{task: herd.c, parameters: {roughness: herd.csv}, controller: tree, iterations: 4,\n"
            " learner: {kind: gp, population: 6, episodes: 2,\n"
            "           layers: {easy: {iterations: 3, parameters: {roughness: easy.csv}}}}}"
        )
        self.begin(config)
        edit(tasks / "easy.csv", "0.5", "0.75")
        self.assert_refuses(config, "its layers, their opponents or grids")
        edit(tasks / "easy.csv", "0.75", "0.5")
        self.assert_resumes(config)

    def test_a_change_in_a_tasks_code_names_the_file(self):
        tasks = self.copy_tasks()
        config, task, header = (tasks / name for name in ("dial.yaml", "dial.c", "near.h"))
        header.write_text('#define NEAR 0.05f\n#define LINK "a // b"\n#define SPARE 1\n')
        edit(task, "0.05f", "NEAR")
        edit(task, "\nstruct", '\n#include "near.h"\nstruct')
        self.begin(config)
        for file, old, new in (
            (task, "-me->miss", "-2 * me->miss"),
            (header, "0.05f", "0.06f"),
            (header, "// b", "// c"),
            (header, '"\n#', '" #'),
        ):
            edit(file, old, new)
            self.assert_refuses(config, f"because the task's code in {file} has changed. Undo")
            edit(file, new, old)
        edit(task, "    me->miss = ", "\n\t/* It's\n * how far. */ me->miss = ")
        edit(header, "0.05f", "0.05f // near enough")
        for command in (["export", "run", "--world", "-o", "world.h"], ["eval", "run"]):
            self.assertIn("dial.c is not the task that run was trained on", self.call(*command)[1])
        self.assert_resumes(config)
        self.assertEqual(self.call("export", "run", "--world", "-o", "world.h")[1], "")

        edit(header, "0.05f", "(0.001f * __LINE__)")
        self.begin(config)
        edit(task, "\n", "\n\n")
        self.assert_refuses(config, f"the task's code in {task} has changed")

    def test_comments_in_a_controllers_files_change_nothing(self):
        states = "do:\n  dial: 0.5 (0..2) * target\n"
        for kind, name, content, changes in (
            ("fuzzy", "dial.fll", RULES, [("Ramp 0 1", "Ramp 0 2"), ("is low", "is very low")]),
            ("behaviour", "dial.yaml", states, [("..2", "..3"), ("*", "+")]),
        ):
            with self.subTest(kind=kind):
                Path(name).write_text(content)
                controller = f"controller={{kind: {kind}, file: {name}}}"
                self.begin(DIAL, *sets(controller))
                for old, new in changes:
                    Path(name).write_text(content.replace(old, new))
                    words = f"the controller in {name} has changed"
                    self.assert_refuses(DIAL, words, settings=[controller])
                Path(name).write_text("# Mine.\n\n" + content.replace("\n  ", " # so\n    "))
                self.assert_resumes(DIAL, *sets(controller))

    def test_a_moved_run_resumes_without_its_config_opponents_and_grids(self):
        self.begin_herd().unlink()
        os.rename("run", "elsewhere")
        shutil.copytree("elsewhere", "run")
        shutil.rmtree("rival")
        (self.tasks / "herd.csv").unlink()
        os.rename(self.tasks / "herd.c", "moved.c")
        self.assert_refuses("run/config.yaml", "config.yaml:2: 'task' names", "does not exist")
        said = self.assert_resumes("run/config.yaml", *sets("task=moved.c"))
        self.assertIn("opponents are not there, so the checkpoint's copy is used", said)
        self.assertIn("parameters.roughness are not there", said)
        self.assert_resumes("run/config.yaml")
        self.refused(["train", "run/config.yaml", "--overwrite"], "which only --resume reads")
        self.edit_settings("learner.crossover_rate: .*\n", "")
        words = "learner.crossover_rate was not set and is now 0.9"
        self.assert_refuses("run/config.yaml", words, settings=["learner.crossover_rate=0.9"])
        os.remove("run/config.yaml")
        self.refused(["eval", "run"], "Pass the task's config with --config")

        shutil.rmtree("run")
        os.mkdir("run")
        shutil.copy("elsewhere/checkpoint.h5", "run")
        Path("bare.yaml").write_text("task: moved.c")
        self.assert_resumes("bare.yaml")
        self.assertEqual(snapshot("run").keys(), snapshot("whole").keys())

    def test_a_default_that_has_changed_since_does_not_reach_the_run(self):
        # To a later release, a run that had the old default looks just like this.
        self.begin(DIAL, *sets("learner.mutation_size=0.37", "controller.activation=sigmoid"))
        said = self.assert_resumes(DIAL)
        self.assertIn("does not set learner.mutation_size, so it stays 0.37", said)
        self.assertIn("  mutation_size: 0.37\n", Path("run/config.yaml").read_text())
        self.assert_refuses(DIAL, "because seed was 1 and is now 2. Undo", settings=["seed=2"])

    def test_a_kind_that_is_no_longer_set_keeps_all_its_keys(self):
        Path("bare.yaml").write_text(f'task: "{DIAL.with_suffix(".c")}"\ncontroller.hidden: []\n')
        # 32 is the default of ga, which the config alone would give, but not that of es.
        self.begin("bare.yaml", *sets("learner=es", "learner.episodes=32"))
        self.assertIn("learner.kind, so it stays es", self.assert_resumes("bare.yaml"))
        said = self.assert_resumes("bare.yaml", *sets("learner.half_life=null"))
        self.assertIn("the keys that the config does not set stay as they were", said)

    def test_a_key_that_is_newer_than_the_run_keeps_its_default(self):
        self.begin(DIAL)
        self.edit_settings("learner.crossover_rate: .*\n", "")
        words = "learner.crossover_rate was not set and is now 0.9"
        self.assert_refuses(DIAL, words, settings=["learner.crossover_rate=0.9"])
        self.call("train", DIAL, *RESUME, "--iterations", 2)
        self.assert_resumes("run/config.yaml")

    def test_a_key_that_is_newer_than_the_program_is_refused(self):
        self.begin(DIAL)
        self.edit_settings("seed: 1\n", "seed: 1\nlearner.islands: 4\n")
        self.assert_refuses(DIAL, "the setting learner.islands, which is unknown here")


if __name__ == "__main__":
    unittest.main()
