"""What users pass on: a project works wherever it lies, and its files keep no comment or path."""

import os
import shutil
import unittest
from pathlib import Path

from support import PACESETTER, ROOT, TwinCase, sets

TINY = "iterations: 1\nlearner: {kind: ga, population: 8, episodes: 1}\nvalidation: {episodes: 4}\n"
EVAL = ["--episodes", 20]


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)


class Projects(TwinCase):
    def setUp(self):
        super().setUp()
        self.task = (ROOT / "tests/tasks/dial.c").read_text()
        write({"a/src/dial.c": self.task, "a/dial.yaml": "task: src/dial.c\n" + TINY})

    def test_a_copy_plays_its_own_task_and_resumes_when_the_original_is_gone(self):
        whole = self.result("train", "a/dial.yaml", "--out", "whole", "--iterations", 2)
        self.call("train", "dial.yaml", cwd="a")
        self.assertIn('task: "../../src/dial.c"', Path("a/runs/dial/config.yaml").read_text())
        shutil.copytree("a", "else where/b")
        Path("a/src/dial.c").write_text("spoilt")
        self.call("eval", "else where/b/runs/dial", *EVAL)
        shutil.rmtree("a")
        config = "else where/b/runs/dial/config.yaml"
        resumed = self.result("train", config, "--resume", "--iterations", 2)
        self.assertEqual(resumed["digest"], whole["digest"])

    def test_a_run_with_absolute_paths_opens_and_resumes(self):
        self.call("train", "dial.yaml", cwd="a")
        config = Path("a/runs/dial/config.yaml")
        config.write_text(config.read_text().replace("../..", os.path.abspath("a")))
        self.call("eval", config.parent, *EVAL)
        self.call("train", config, "--resume", "--iterations", 2)
        self.assertIn('task: "../../src/dial.c"', config.read_text())

    def test_a_linked_run_folder_and_one_beside_its_task(self):
        Path("disk/deep/down").mkdir(parents=True)
        Path("a/runs").symlink_to("../disk/deep/down")
        for out in "runs/dial", "src":
            self.call("train", "dial.yaml", "--out", out, cwd="a")
            self.call("eval", out, *EVAL, cwd="a")


class Privacy(TwinCase):
    """Everything private here has the word `secret` in it."""

    def setUp(self):
        super().setUp()
        Path("secret-project").mkdir()
        os.chdir("secret-project")
        rules = PACESETTER.read_text().replace("\n", " # secret\n")
        rules = rules.replace("RuleBlock", "/* secret */ RuleBlock", 1)
        last = [line for line in rules.splitlines() if line.lstrip().startswith("rule:")][-1]
        write(
            {
                "secret-1/pace.fll": rules.replace(last, last.replace("#", "# locked:")),
                "secret-2/pace.fll": PACESETTER.read_text(),
                "secret-1/inner.yaml": "# secret\nuse: ../secret-2/pace.fll #secret\n",
                "outer.yaml": f"""# secret
states: # secret
  "number #1":
    use: {os.getcwd()}/secret-1/pace.fll   # secret
    go_to:
      # secret
      second: > # secret
        speed_mps > 3 (1..5)
  second: {{use: 'secret-2\\pace.fll', # secret
    go_to: {{third: speed_mps > 6}}}}
  third:
    use: secret-1/inner.yaml
# secret""",
                "states.yaml": "task: runner\nopponents: [outer.yaml, secret-1/pace.fll]\n"
                "seats: 3\ncontroller: {kind: behaviour, file: outer.yaml}\n" + TINY,
                "rules.yaml": "task: runner\n"
                "controller: {kind: fuzzy, file: secret-1/pace.fll}\n" + TINY,
            }
        )

    def test_no_file_that_is_passed_on_has_a_comment_or_a_path(self):
        for name in "states", "rules":
            run = f"secret-runs/{name}/run"
            memory = sets(f"learner.experience={name}-experience.h5")
            self.call("train", f"{name}.yaml", "--out", run, *memory)
            for ending in "h5", "h":
                self.call("export", run, "-o", f"{name}.{ending}")
        self.call("export", "outer.yaml", "--config", "states.yaml", "-o", "direct.h5")
        self.call("export", "outer.yaml", "-o", "direct.dot")
        runs = [os.path.abspath(f"secret-runs/{name}/run") for name in ("states", "rules")]
        self.call("report", *runs, "outer.yaml", "--config", "rules.yaml", "--episodes", 2)
        made = [path for end in ("h5", "h", "dot", "html") for path in Path().rglob(f"*.{end}")]
        self.assertEqual(len(made), 13)
        for path in made:
            self.assertFalse(b"secret" in path.read_bytes(), path)
        for path in Path().rglob("config.yaml"):
            self.assertNotIn("secret-project", path.read_text())

        judge = ["--config", "rules.yaml", *EVAL]
        digests = {
            self.result("eval", each, *judge)["digest"] for each in ("outer.yaml", "direct.h5")
        }
        self.assertEqual(len(digests), 1)
        self.assertIn("number #1", self.call("inspect", "states.h5")[0])
        self.assertEqual(self.call("inspect", "rules.h5")[0].count("# locked\n"), 1)

    def test_a_run_gives_its_author_the_source_back_with_its_comments(self):
        for name, source, tuned in (
            ("rules", "secret-1/pace.fll", "tuned.fll"),
            ("states", "outer.yaml", "tuned.yaml"),
        ):
            self.call("train", f"{name}.yaml")
            self.call("export", f"runs/{name}", "-o", tuned)
            self.assertIn("# secret", Path(tuned).read_text())
            write({source: Path(source).read_text().replace("speed_mps", "energy_j")})
            self.call("export", f"runs/{name}", "-o", tuned)
            self.assertNotIn("secret", Path(tuned).read_text())
            self.assertIn("speed_mps", Path(tuned).read_text())
            write({"secret-1/pace.fll": PACESETTER.read_text()})


if __name__ == "__main__":
    unittest.main()
