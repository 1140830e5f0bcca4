"""The learner `elites`, and its cells as controllers. test_sharing.py has devices and ranks."""

import csv
import os
import shutil
import unittest
from pathlib import Path

import h5py
import numpy as np
from support import COMPUTING, DIAL, GAMBLE, PACESETTER, ROOT, TWIN, Case, metrics, sets, snapshot

STYLES = ROOT / "configs/runner-styles.yaml"
QUICK_COMPILER = {**os.environ, "CC": str(ROOT / "tests/fixtures/quick-cc")}
NOISY = sets("parameters={luck: 4, blur: 0.2}")
# Chance shows only once skill has been bred.
LATE = sets("parameters={luck: 4, luck_above: 0.8}", "controller.start.skill=0")
LATE += sets("learner.mutation_size=0.2")


def holders(run):
    """The filled cells' numbers and records, and what each holder truly earns."""
    with h5py.File(f"{run}/checkpoint.h5") as file:
        state = {name: array[:-1] for name, array in file["learner"].items()}
    cells = np.flatnonzero(state["episodes"])
    held = {name: array[cells] for name, array in state.items() if len(array)}
    skill, risk, gear = held["genes"].T[2:]
    return {**held, "cells": cells, "true": skill - 0.5 * risk - 0.1 * abs(gear - 2)}


class Elites(Case):
    def start(self, *arguments, **options):
        """On the twin, unoptimised, since there are many small worlds to compile."""
        for option, value in (TWIN, ("--threads", 1)):
            if arguments[0] in COMPUTING and option not in arguments:
                arguments = (*arguments, option, value)
        return super().start(*arguments, env=QUICK_COMPILER, **options)

    def train(self, run, *more):
        return self.result("train", GAMBLE, "--out", run, *more)

    def test_each_cell_gets_its_best_and_a_deterministic_child_plays_once(self):
        result = self.train("run", *sets("learner.qd_offset=-2"))
        held = holders("run")
        self.assertEqual(list(held["cells"]), list(range(20)))
        places = np.minimum(held["genes"][:, :2].astype(float) * [5, 4] // 1, [4, 3])
        self.assertEqual(list(places @ [4, 1]), list(range(20)))
        self.assertTrue(((held["genes"] >= 0) & (held["genes"] <= [1, 1, 1, 1, 3])).all())
        self.assertEqual(set(held["genes"][:, 4]), {2})
        self.assertGreater(held["true"].min(), 0.98)
        np.testing.assert_allclose(held["returns"], held["true"], atol=1e-6)
        last = metrics("run")[-1]
        self.assertEqual(last["coverage"], "1")
        self.assertAlmostEqual(float(last["qd_score"]), held["returns"].sum() + 2 * 20, 3)
        self.assertLess(result["steps"], 1.15 * 60 * 128)

    def test_luck_holds_no_cell(self):
        """One lucky episode earns up to 4.5, where the best mean is 1."""
        self.train("run", *NOISY)
        held = holders("run")
        self.assertGreaterEqual(len(held["cells"]), 19)
        self.assertGreater(held["true"].mean(), 0.9)
        self.assertLess(abs((held["returns"] - held["true"]).mean()), 0.05)
        self.assertLess(abs(held["genes"][:, 0] * 5 - held["cells"] // 4 - 0.5).max(), 0.8)
        # The task is one on which luck does win, if it is given the chance.
        self.train("rash", *NOISY, *sets("learner.episodes=1", "learner.rematches=1"))
        self.assertLess(holders("rash")["true"].mean(), 0.6)

    def test_chance_that_shows_late_is_found_and_a_resume_is_exact_across_it(self):
        said = self.call("train", GAMBLE, "--out", "whole", *LATE)[1]
        self.assertRegex(said, r"(?s)shown no chance.*shown chance in iteration ([3-9]|1[01]),")
        held = holders("whole")
        self.assertLess(held["returns"].max(), 1.3)
        self.assertGreater(held["true"].mean(), 0.9)
        # Also on another backend, and other threads.
        self.train("parts", *LATE, "--iterations", 2, "--backend", "opencl")
        self.train("parts", *LATE, "--iterations", 12, "--resume", "--backend", "opencl")
        resumed = self.train("parts", *LATE, "--resume", "--threads", 2)
        self.assertEqual(resumed["digest"], self.train("whole", *LATE, "--resume")["digest"])
        rows = [[{**row, "seconds": 0} for row in metrics(run)] for run in ("whole", "parts")]
        self.assertEqual(*rows)
        again = ["train", GAMBLE, "--out", "parts", "--resume", *LATE]
        self.refused([*again, *sets("learner.metrics=[up, across]")], "learner.metrics was")

    def test_threads_breed_the_same_children(self):
        many = [*sets("learner.population=100000"), "--iterations", 2, "--threads"]
        self.assertEqual(*(self.train(count, *many, count)["digest"] for count in (1, 3)))

    def test_records_of_an_easier_world_are_dropped(self):
        self.train("run", *sets("curriculum={start: {bonus: 50}, stages: 2, episodes: 4}"))
        self.assertEqual(self.result("inspect", "run")["stages_passed"], 2)
        held = holders("run")
        np.testing.assert_allclose(held["returns"], held["true"], atol=1e-6)

    def test_faulty_individuals_hold_nothing(self):
        grid = sets("learner.metrics=daring", "learner.cells=4", "parameters.nan_above=0.49")
        self.assertIn("was NaN", self.call("train", GAMBLE, "--out", "run", *grid)[1])
        self.assertEqual(list(holders("run")["cells"]), [0, 1])
        self.refused(["eval", "run@3"], "is empty", "nearest that is filled is run@1")

    def test_it_climbs_until_a_metric_is_set_and_says_why_a_grid_does_not_fill(self):
        grid = sets("learner.metrics=masters_x", "learner.cells=3", "controller.start.skill=0")
        self.train("run", *grid, *sets("learner.mutation_size=0.2"))
        self.assertEqual([metrics("run")[i]["coverage"] for i in (0, -1)], ["0", "1"])
        train = ["train", GAMBLE, "--out", "run", "--overwrite"]
        said = self.call(*train, *grid, *sets("learner.mutation_size=0"))[1]
        self.assertIn("no episode has given 'masters_x' a finite value", said)
        self.refused(["inspect", "run@0"], "no cell is filled")
        said = self.call(*train, *sets("learner.low=[0, 5]", "learner.high=9"))[1]
        self.assertIn("every holder's 'up' is outside the grid", said)

    def test_a_cell_is_a_controller_for_every_command(self):
        self.train("run")
        before = snapshot("run")
        cell = self.result("inspect", "run")["grid"]["cells"][3 * 4 + 1]
        self.assertEqual(cell["name"], "@3-1")
        self.assertRegex(self.call("inspect", "run/")[0], r"(?s)\n@3-1 .*20 of 20 cells.* run@4-3")
        judged = self.result("eval", "run@3-1", "--episodes", 3)
        self.assertAlmostEqual(judged["mean_return"], cell["mean_return"], 5)
        np.testing.assert_allclose(
            [judged["metrics"][m] for m in ("across", "up")], cell["metrics"], 1e-6
        )
        self.call("export", "run/checkpoint.h5@3-1", "-o", "one.h5")
        self.assertEqual(self.result("inspect", "one.h5")["champion_origin"], "cell @3-1")
        exported = self.result("eval", "one.h5", "--config", GAMBLE, "--episodes", 3)
        self.assertEqual(exported["digest"], judged["digest"])
        self.call("export", "run@3-1", "-o", "one.h")
        Path("uses.yaml").write_text("use: run@3-1\n")
        used = self.result("eval", "uses.yaml", "--config", GAMBLE, "--episodes", 3)
        self.assertEqual(used["metrics"], judged["metrics"])
        self.train("on", "--from", "run@3-1", "--iterations", 1, *sets("learner.mutation_size=0"))
        np.testing.assert_array_equal(holders("on")["genes"], holders("run")["genes"][[13]])
        self.assertEqual(snapshot("run"), before)

        for name in ("run@5-0", "run@1", "run@1-1-1", "run@", "run@-1-0", "run@" + "9" * 30 + "-0"):
            self.refused(["inspect", name], "no such cell", "@0-0 to @4-3")
        self.refused(["inspect", "one.h5@0"], "holds no grid", "leave out '@0'")
        shutil.copy("one.h5", "run@0-0")  # a file of that name is just a file
        self.assertEqual(self.result("inspect", "run@0-0")["champion_origin"], "cell @3-1")
        Path("run/checkpoint.h5").unlink()
        self.refused(["inspect", "run@1-1"], "holds no checkpoint.h5")

    def test_each_kinds_cells_act_as_they_did_in_training(self):
        """Every race is the same here, so a cell's record is exactly what eval finds."""
        Path("states.yaml").write_text(
            "states:\n  fast: {do: {acceleration_mps2: 2}, go_to: {slow: speed_mps > 3..8}}\n"
            "  slow: {do: {acceleration_mps2: -1..1}}\n"
        )
        Path("c.yaml").write_text(
            "task: runner\nseats: 1\niterations: 8\nvalidation: {episodes: 1}\n"
            "parameters: {max_distance_m: 50, max_adp_j: 5000, max_glycogen_j: 3000,\n"
            "  time_halves: true}\n"
            "learner: {kind: elites, metrics: first_half, high: 1, cells: 99, population: 64}\n"
        )
        for controller in (
            "{kind: mlp, hidden: 3, reaction_s: 0.44}",
            f'{{kind: fuzzy, file: "{PACESETTER}", tune: [conclusions, sets]}}',
            "{kind: behaviour, file: states.yaml}",
        ):
            with self.subTest(controller):
                train = ["train", "c.yaml", "--overwrite", *sets(f"controller={controller}")]
                self.call(*train)
                cells = self.result("inspect", "runs/c")["grid"]["cells"]
                self.assertGreater(len(cells), 2)
                judged = self.result("eval", "runs/c" + cells[1]["name"], "--episodes", 1)
                self.assertAlmostEqual(judged["metrics"]["first_half"], cells[1]["metrics"][0], 6)
        self.check_pacing("runs/c" + cells[1]["name"], judged["metrics"])
        rival = sets("seats=2", f"opponents=runs/c{cells[1]['name']}")
        self.refused([*train, *rival], "a cell of the run that training will replace")
        self.call(*train, *rival, "--out", "against")
        said = self.call("train", "against/config.yaml", "--resume")[1]
        self.assertNotIn("not there", said)

    def check_pacing(self, cell, judged):
        """The runner's two metrics of style, against a recording of its 50 m."""
        self.call("record", cell, "--episodes", 1, "-o", "race.csv")
        lines = [line for line in Path("race.csv").read_text().splitlines() if line[0] != "#"]
        rows = list(csv.DictReader(lines))
        halfway_s = 0.22 * sum(float(row["distance_left_m"]) > 25 for row in rows)
        self.assertAlmostEqual(judged["first_half"] * judged["time_s"], halfway_s - 0.11, 3)
        last_mps = float(rows[-1]["speed_mps"])
        self.assertAlmostEqual(judged["kick"] * 50 / judged["time_s"], last_mps, delta=0.6)

    def test_a_network_that_was_widened_keeps_its_cells(self):
        """Its champion is saved without the new units, which the cells use."""
        small = sets("controller={kind: mlp, hidden: 1}", "learner.cells=3")
        self.train("narrow", *small)
        self.train("wide", *small, *sets("controller.hidden=3"), "--from", "narrow")
        self.assertEqual(self.result("inspect", "wide")["champion_iteration"], 0)
        cell = self.result("inspect", "wide")["grid"]["cells"][0]
        judged = self.result("eval", "wide" + cell["name"], "--episodes", 1)
        self.assertAlmostEqual(judged["metrics"]["across"], cell["metrics"][0], 6)

    def test_bad_keys_are_refused(self):
        for setting, *words in (
            ("learner.metrics=[acros, up]", "no metric 'acros'", "Did you mean 'across'?"),
            ("learner.metrics=[up, UP]", "twice"),
            ("learner.metrics=[across, up, daring, masters_x]", "one to three", "has 4"),
            ("learner.metrics=", "has 0", "Choose from: across, up, daring, masters_x"),
            ("learner.high=", "need 'learner.high'"),
            ("learner.low=[0, 0, 0]", "has 3 values", "one for all"),
            ("learner.low=[0, 1]", "'up' goes from 1 to 1"),
            ("learner.cells=1025", "1,050,625 cells", "limit is 1,048,576"),
            ("learner.rematches=[1, 1, 1, 1, 1, 1, 1, 1, 1]", "limit is 8"),
        ):
            with self.subTest(setting):
                self.refused(["train", GAMBLE, *sets(setting)], *words)
        huge = sets("learner.cells=1000", "controller={kind: mlp, hidden: [2000, 2000]}")
        self.refused(["train", GAMBLE, *huge], "a grid of 1,000,000 cells", "fewer cells")
        bowl = DIAL.with_name("bowl.yaml")
        self.refused(["train", bowl, *sets("learner=elites")], "has none", "STAMPEDE_METRIC")
        self.refused(["train", STYLES, *sets("league=true")], "cannot play in a league")


if __name__ == "__main__":
    unittest.main()
