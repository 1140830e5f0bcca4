"""Strategy trees from the command line: layers, resuming, written trees, mining and exports."""

import re
import shutil
import unittest
from pathlib import Path

import h5py
from support import PACESETTER, ROOT, TWIN, TwinCase, sets

DOOR = ROOT / "tests/tasks/door.yaml"
WRITTEN = ROOT / "configs/door.tree"
SMALL = sets(
    "learner.population=40",
    "learner.episodes=4",
    "learner.layers.reach.iterations=2",
    "validation.episodes=16",
)


class Trees(TwinCase):
    def train(self, out, iterations, *flags):
        return self.result("train", DOOR, *SMALL, "--out", out, "--iterations", iterations, *flags)

    def text_of(self, path):
        return self.result("inspect", path)["description"]

    def test_a_guided_run_resumes_exactly_across_its_layers(self):
        self.call("mine", WRITTEN, "-o", "door.paths")
        guided = sets("learner.guide_paths=door.paths")
        whole = self.train("whole", 4, *guided, "--backend", "opencl")["digest"]
        self.assertNotEqual(self.train("plain", 4)["digest"], whole)
        self.train("parts", 1, *guided)
        resume = ["train", "parts/config.yaml", "--resume", "--iterations"]
        self.call(*resume, 2, "--launch-ticks", 7)
        self.assertIn("iteration 3 begins layer 2", self.call(*resume, 3, "--threads", 1)[1])
        self.assertEqual(self.result(*resume, 4, *TWIN)["digest"], whole)

        self.refused([*resume, 5, *sets("learner.layers.reach.iterations=3")], "was 2 and is now 3")
        with open("door.paths", "a") as file:
            file.write("left_lift = 1 (0.1)\n")
        self.refused([*resume, 5], "guiding paths")
        self.refused(["mine", WRITTEN, "-o", "door.paths"], "edited by hand")

    def test_a_resumed_run_keeps_the_later_trees_of_its_start(self):
        whole = self.train("whole", 3, "--from", WRITTEN)["digest"]
        self.train("parts", 1, "--from", WRITTEN)
        self.assertEqual(self.train("parts", 3, "--resume")["digest"], whole)

    def test_a_lone_trees_paths_stay_apart_from_named_ones(self):
        Path("lone.tree").write_text("if door_open < 0.5\n  left_lift = 1\n")
        self.call("mine", WRITTEN, "lone.tree", "-o", "a.paths")
        general, named = Path("a.paths").read_text().split("\ntree ", 1)
        self.assertIn("left_lift", general)
        self.assertNotIn("left_lift", named)
        self.train("run", 1, *sets("learner.guide_paths=a.paths"))

    def test_a_layer_has_its_own_fitness_and_its_best_tree_is_settled(self):
        self.train("run", 4)
        with h5py.File("run/checkpoint.h5") as file:
            self.assertEqual(list(file["learner/generations"]), [2, 2])
            first, second = file["learner/population"][:].reshape(2, 40, -1)
            best = first[file["learner/fitness"][0].argmax()]
        nodes = (best != 0).sum()
        self.assertTrue((second[:, :nodes] == best[:nodes]).all())
        self.assertTrue((second == -1).any(), "no tree calls `reach`")
        returns = []
        for goal in ("reach", "pass"):
            self.train(goal, 1, *sets(f"learner.layers.reach.parameters.goal={goal}"))
            with h5py.File(f"{goal}/checkpoint.h5") as file:
                returns.append(list(file["learner/fitness"][0]))
        self.assertNotEqual(*returns)

        trees = self.result("mine", "run", *sets("trees_per_run=3"))["trees"]
        self.assertEqual([tree["name"] for tree in trees], ["reach"] * 3 + ["main"] * 3)
        above = sets("choose=fitness_above", f"threshold={trees[0]['fitness'] - 1e-6}")
        self.assertEqual(self.result("mine", "run", *above)["trees"][0], trees[0])
        self.refused(
            ["mine", "run", *sets("choose=success_above", "threshold=1")], "no tree is above"
        )

    def test_the_example_learns_and_exports(self):
        learn = sets("learner.population=400", "learner.episodes=8", "validation.episodes=64")
        learn += sets("learner.layers.reach.iterations=40", "learner.layers.leave.iterations=15")
        example = ROOT / "configs/door-llgp.yaml"
        self.call("train", example, *learn, "--out", "run", "--iterations", 60)
        judged = self.result("eval", "run", "--episodes", 500)
        self.assertGreater(judged["success_rate"], 0.5)
        for name in ("a.tree", "a.tree", "a.dot", "a.dot"):
            self.call("export", "run", "-o", name)
        again = self.result("eval", "a.tree", "--config", DOOR, "--episodes", 500, *TWIN)
        self.assertEqual(again["digest"], judged["digest"])
        self.assertEqual(self.text_of("a.tree"), self.text_of("run"))
        if self.has(shutil.which("dot"), "Graphviz"):
            self.assertIn(">walk = 1<", self.shell("dot", "-Tsvg", "a.dot"))
        self.refused(["export", WRITTEN, "-o", shutil.copy(WRITTEN, "my.tree")], "by hand")
        self.refused(["export", PACESETTER, "-o", "b.tree"], "has no trees")

    def test_a_run_ends_when_its_cases_are_solved(self):
        solved = sets(
            "learner.until_solved=true", "learner.fixed_episodes=true", "learner.episodes=1"
        )
        self.assertLess(self.train("run", 50, *solved, "--from", WRITTEN)["iterations"], 50)
        trees = self.result("mine", "run", *sets("choose=most_successful"))["trees"]
        self.assertEqual(trees[-1]["success_rate"], 1)

    def test_a_written_tree_is_a_start(self):
        """Its tests have coarser bins than the task's, so --from has to split them."""
        judge = ["--episodes", 100, *TWIN]
        wanted = self.result("eval", WRITTEN, "--config", DOOR, *judge)
        self.assertGreater(wanted["success_rate"], 0.5)
        self.train("from", 1, "--from", WRITTEN, *sets("learner.population=3"))
        self.assertEqual(self.result("eval", "from", *judge)["digest"], wanted["digest"])
        start = sets(f"controller.file={WRITTEN}", "learner={kind: gp, population: 3}")
        self.train("named", 1, *start, *sets("validation.candidates=3"))
        self.assertEqual(*(self.text_of(each).split("\n\n")[0] for each in ("named", WRITTEN)))
        self.assertGreater(self.result("eval", "named", *judge)["success_rate"], 0.5)

    def test_trees_race_on_the_runner(self):
        Path("rival.tree").write_text("if speed_mps < 6\n  acceleration_mps2 = 2\n")
        race = sets("opponents=rival.tree", "learner.episodes=8", "validation.episodes=64")
        self.call("train", ROOT / "configs/runner-gp.yaml", *race, "--iterations", 25, *TWIN)
        judged = self.result("eval", "runs/runner-gp", "--episodes", 500, *TWIN)
        self.assertGreater(judged["success_rate"], 0.5)

    def test_the_manuals_examples_are_read(self):
        tree, _, paths = re.findall(
            r"```\w*\n(.*?)```", (ROOT / "docs/kinds/trees.md").read_text(), re.S
        )
        Path("a.tree").write_text(tree)
        Path("a.paths").write_text(paths)
        self.call("export", "a.tree", "--config", ROOT / "configs/runner-gp.yaml", "-o", "a.h5")
        self.assertIn("do flee", self.text_of("a.h5"))
        self.train("run", 3, *sets("learner.guide_paths=a.paths"))

    def test_names_stay_text_in_graphviz(self):
        Path("odd.tree").write_text('tree a"\\&lt;\nif x"];\\N < 1\n  y = 1\n')
        self.call("export", "odd.tree", "-o", "odd.dot")
        self.assertIn(r'label="x\"];\\N"', Path("odd.dot").read_text())
        if self.has(shutil.which("dot"), "Graphviz"):
            self.assertIn("a&quot;\\&amp;lt;", self.shell("dot", "-Tsvg", "odd.dot"))

    def test_bad_layers_are_refused_with_their_line(self):
        for layers, words in (
            ("reach: 5", "holds keys"),
            ("reach: {iteration: 5}", "'iterations'"),
            ("reach: {parameters: {gaol: reach}}", "'goal'"),
            ("reach: {task: runner}", "the run's task"),
            ("main: {iterations: 5}", "another name"),
            ("two words: {iterations: 5}", "cannot name a tree"),
        ):
            config = (
                f"task: door\ncontroller: tree\nlearner:\n  kind: gp\n  layers:\n    {layers}\n"
            )
            Path("c.yaml").write_text(config)
            self.refused(["train", "c.yaml"], "c.yaml:6", words)

    def test_a_checkpoint_with_a_broken_tree_is_refused(self):
        self.train("run", 3)
        with h5py.File("run/checkpoint.h5", "r+") as file:
            file["learner/population"][40:, -1] = 5
        self.call("export", "run/checkpoint.h5", "-o", "run/checkpoint.h5", "--reseal")
        self.refused(["train", "run/config.yaml", "--resume", "--iterations", 4], "out of range")
        self.refused(["mine", "run"], "malformed tree")


if __name__ == "__main__":
    unittest.main()
