"""`train --from`: every learner starts from an earlier controller, and never loses it."""

import json
import shutil
import unittest
from pathlib import Path

from corridor import NETWORK, TABLE
from support import DIAL, TWIN, TwinCase, metrics, sets, snapshot


class From(TwinCase):
    def test_actions_start_unchanged_when_the_task_gains_a_sense(self):
        folder = self.copy_tasks()
        train = ["train", folder / "dial.yaml", *TWIN]
        first = self.result(*train, "--out", "first")
        digest = self.result("eval", "first", *TWIN)["digest"]
        task = (folder / "dial.c").read_text()
        task = task.replace("stampede_senses {", "stampede_senses {\nSTAMPEDE_SENSE(noise, 0, 1);")
        task = task.replace("senses->target =", "senses->noise = me->miss;\nsenses->target =")
        (folder / "dial.c").write_text(task)

        # With such steps, the learner is far worse than its start.
        train += ["--from", "first", *sets("learner={kind: es, learning_rate: 50}")]
        _, said = self.call(*train, "--iterations", 2, "--out", "second")
        self.assertIn("1 of 2 senses and 1 of 1 actions carry over", said)
        self.assertIn("senses that are new: noise", said)
        self.assertLess(float(metrics("second")[-1]["validation_return"]), -0.5)
        champion = self.result("inspect", "second")
        self.assertEqual(champion["champion_iteration"], 0)
        self.assertEqual(champion["validation_return"], first["validation_return"])
        self.assertEqual(self.result("eval", "second", *TWIN)["digest"], digest)

    def test_each_learner_goes_on_from_it_and_resumes_without_the_file(self):
        cases = [
            (DIAL, []),
            (DIAL, ["learner={kind: cma, step_size: 0.01}"]),
            (TABLE, ["learner.temperature=0.02"]),
            (NETWORK, ["learner.temperature=0.02"]),
        ]
        for config, settings in cases:
            with self.subTest(config=config.name, settings=settings):
                train = ["train", config, *sets(*settings), "--overwrite", "--out"]
                self.call(*train, "first")
                whole = self.result(*train, "whole", "--iterations", 3, "--from", "first")
                returns = [float(metrics(run)[0]["mean_return"]) for run in ("whole", "first")]
                self.assertGreater(*returns)
                self.call(*train, "part", "--iterations", 1, "--from", "first/best.h5")
                shutil.rmtree("first")
                again = ["train", "part/config.yaml", "--resume", "--from", "first"]
                out, said = self.call(*again, "--iterations", 3, "--json")
                self.assertEqual(json.loads(out)["digest"], whole["digest"])
                self.assertIn("does not read --from", said)

    def test_a_start_that_is_refused_changes_nothing(self):
        train = ["train", NETWORK, "--out", "run", "--iterations", 1]
        self.call(*train)
        before = snapshot("run")
        Path("cut.h5").write_bytes(before["best.h5"][:-9])
        train += ["--overwrite", "--from"]
        self.refused([*train, "missing.h5"], "missing.h5")
        self.refused([*train, "cut.h5"], "cut.h5")
        wide = sets("controller.hidden=2")
        self.call("train", NETWORK, *wide, "--iterations", 1, "--out", "wide", *TWIN)
        self.refused([*train, "wide", *wide, *sets("learner.grow_every=2")], "start afresh")
        self.assertEqual(snapshot("run"), before)


if __name__ == "__main__":
    unittest.main()
