"""The learner `imitate`, and `ppo` going on from its style."""

import random
import re
import unittest
from pathlib import Path

import h5py
from recordings import read_rows, write_rows
from support import ERRAND, ROOT, TWIN, Case, full_or_sanitized, metrics, sets

CONFIG = f"""task: {ROOT / "tests/tasks/errand.c"}
controller: {{hidden: [12, 7]}}
learner: {{kind: imitate, recordings: [play.csv], batch: 40, patience: 8}}
validation: {{episodes: 20}}
check: false
"""


def play(episodes=30, cheats=lambda episode: False):
    """A style that the task does not reward: it always sounds the horn, in the wrong gear."""
    dice, rows = random.Random(1), []
    for episode in range(episodes):
        for tick in range(10):
            for seat, side in enumerate((1, -1)):
                cue = dice.choice((-0.5, 0.75))
                gear = -side if cue > 0 else side
                row = {"episode": episode, "tick": tick, "seat": seat, "sense.tick": tick}
                acts = {
                    "gear": 0 if cheats(episode) else gear,
                    "push": max(-2, -3 * cue),
                    "horn": 5,
                }
                rows.append({**row, "cue": cue, "side": side, **acts})
    return write_rows("play.csv", rows)


class ImitationCase(Case):
    def setUp(self):
        super().setUp()
        Path("imitate.yaml").write_text(CONFIG)
        play()

    def train(self, *more, out="run", config="imitate.yaml"):
        return self.result("train", config, "--out", out, *more)

    def agreement(self, run):
        """Of the shipped controller's choices and of its range, with the style."""
        rows = read_rows(play())
        write_rows("senses.csv", [{**row, "tick": row["sense.tick"]} for row in rows])
        got = self.result("infer", run, "senses.csv", *TWIN)["actions"]
        near = [
            all(abs(got[name][i] - float(row[name])) < 0.3 for name in got)
            for i, row in enumerate(rows)
        ]
        return sum(near) / len(near)


class Imitate(ImitationCase):
    def test_it_learns_the_style_and_not_the_reward(self):
        said = self.call("train", "imitate.yaml", "--out", "run", "--iterations", 16, *TWIN)[1]
        self.assertIn("agrees in 1.0000 of the held-out ticks", said)
        self.assertEqual(self.agreement("run"), 1)
        rows = metrics("run")
        self.assertEqual(rows[-1]["champion_return"], rows[-1]["validation_return"])
        self.assertLess(float(rows[-1]["champion_return"]), float(rows[0]["champion_return"]))

    def test_whole_episodes_are_held_out_and_end_the_run(self):
        play(cheats=lambda episode: episode % 5 == 4)
        said = self.call("train", "imitate.yaml", "--out", "run", *TWIN)[1]
        self.assertEqual(re.findall(r"agrees in (\S+)", said)[-1], "0.0000")
        with h5py.File("run/checkpoint.h5") as file:
            self.assertEqual(file["learner/stale"][0], 8)
        self.assertLess(len(metrics("run")), 20)

    def test_the_same_digest_everywhere_and_after_a_resume(self):
        wanted = self.train("--iterations", 5, *TWIN, "--threads", 1, out="one")["digest"]
        self.assertEqual(self.train("--iterations", 5, out="device")["digest"], wanted)
        for iterations in (2, 5):
            resumed = self.train("--iterations", iterations, "--resume", *TWIN, "--threads", 3)
        self.assertEqual(resumed["digest"], wanted)
        play(episodes=29)
        command = ["train", "imitate.yaml", "--out", "run", "--resume", *TWIN]
        self.refused(command, "recordings have changed")

    def test_bad_input_is_named(self):
        command = ["train", "imitate.yaml", *TWIN]
        self.refused([*command, *sets("learner.recordings=[]")], "learner.recordings")
        self.refused([*command, *sets("controller.memory=2")], "controller.memory")
        self.refused([*command, *sets("learner.seats=5")], "no rows", "learner.seats")
        write_rows("play.csv", [{**row, "gear": 2} for row in read_rows(play())])
        self.refused(command, "play.csv:2: column 7 (gear)", "choices")
        play(episodes=1)
        self.refused(command, "1 recorded episode is too few", "learner.held_out")
        self.assertFalse(Path("runs/imitate/best.h5").exists())

    @full_or_sanitized
    def test_it_reads_bins_and_heeds_masks_as_the_shipped_network_does(self):
        market = f"task: {ROOT / 'tests/tasks/market.c'}\n"
        runner = "task: runner\nmax_ticks: 60\ncontroller: {one_hot: speed_mps, binned: gap*}\n"
        for world in (market, runner):
            Path("world.yaml").write_text(world + "validation: {episodes: 4}\ncheck: false\n")
            start = ["--overwrite", "--iterations", 1, *TWIN]
            self.train(*start, *sets("learner.population=4"), out="teacher", config="world.yaml")
            self.call("record", "teacher", "-o", "play.csv", "--overwrite", *TWIN)
            # It hardly learns, so whether it agrees rests on how it reads each sense.
            learner = sets("learner={kind: imitate, recordings: play.csv, seats: 0}")
            learner += sets("learner.learning_rate=1e-9")
            said = self.call("train", "world.yaml", "--out", "run", *start, *learner)[1]
            got = self.result("infer", "run", "play.csv", *TWIN)["actions"]
            slack = {
                action["name"]: 0 if action["choices"] else (action["high"] - action["low"]) / 10
                for action in self.result("inspect", "run")["actions"]
            }
            agrees = [
                all(abs(got[name][i] - float(row[name])) <= slack[name] + 1e-6 for name in got)
                for i, row in enumerate(read_rows("play.csv"))
                if int(row["episode"]) % 5 == 4 and row["seat"] == "0"
            ]
            self.assertIn(f"agrees in {sum(agrees) / len(agrees):.4f} ", said)
            self.assertTrue(0 < sum(agrees) / len(agrees) < 1, said)


class Style(ImitationCase):
    def setUp(self):
        super().setUp()
        self.train("--iterations", 16, *TWIN, out="style")

    def go_on(self, style, iterations, *more, out="run"):
        keys = sets(f"learner.style={style}", "learner.discount=0.9", "learner.learning_rate=0.01")
        keys += sets("check=false", "controller.hidden=[12, 7]")
        start = ["--from", "style", "--iterations", iterations]
        return self.train(*start, *keys, *more, out=out, config=ERRAND)

    def test_ppo_stays_as_near_as_it_is_told(self):
        firm, loose = (self.go_on(style, 40, *TWIN, out=f"at-{style}") for style in (30, 0.01))
        self.assertGreater(self.agreement("at-30"), 0.95)
        self.assertLess(self.agreement("at-0.01"), 0.1)
        self.assertGreater(loose["validation_return"], firm["validation_return"])
        self.refused(["train", ERRAND, *sets("learner.style=30"), *TWIN], "--from")

    def test_the_same_digest_everywhere_and_after_a_resume(self):
        wanted = self.go_on(30, 4, out="device")["digest"]
        for iterations in (2, 4):
            resumed = self.go_on(30, iterations, "--resume", *TWIN)
        self.assertEqual(resumed["digest"], wanted)


if __name__ == "__main__":
    unittest.main()
