"""Leagues and roles, on a quiz whose best play is known."""

import shutil
import unittest
from pathlib import Path

import h5py
import numpy as np
from support import DIAL, QUIZ, ROOT, TWIN, Case, TwinCase, full_only, sets, snapshot, tier

# A small pool with an entry in each iteration, which is therefore soon thinned.
BUSY = sets("league={size: 5, every: 1, episodes: 6, exploiter_iterations: 3}", "check=false")
ES = sets("learner={kind: es, population: 10, episodes: 5}", "controller.hidden=4")
PPO = sets("learner={kind: ppo, worlds: 40, horizon: 6, segments: 1}", "controller.hidden=4")
ROLES = """task: quiz.c
seats: 3
controller: {hidden: 4}
learner: {kind: es, population: 32}
roles:
  even: {seats: [0, 2], senses: "even_*"}
  odd:
    seats: 1
    senses: [odd_cue]
    learner: {kind: ppo, worlds: 32, horizon: 8, batch: 32, learning_rate: 0.02}
"""
SCRIPT = "states:\n  answer:\n    do: {{answer: {} * sign * cue}}\n"
GUESTS = sets("opponents=[right.yaml, wrong.yaml]")
CONTENDS = (1, 2, 3)  # the origins of the start, the learner and an exploiter


def write_inputs():
    shutil.copy(QUIZ.with_suffix(".c"), ".")
    Path("roles.yaml").write_text(ROLES)
    Path("right.yaml").write_text(SCRIPT.format(1))
    Path("wrong.yaml").write_text(SCRIPT.format(-1))


def pool_of(run):
    with h5py.File(f"{run}/checkpoint.h5") as file:
        found = {name: file["league"][name][()] for name in ("origins", "iterations")}
        return found | {name: file["league/role_0"][name][()] for name in ("wins", "losses")}


class League(TwinCase):
    def setUp(self):
        super().setUp()
        write_inputs()

    def outcomes(self, *controllers):
        seats = self.result("eval", *controllers, "--episodes", 400, *TWIN)["seats"]
        return [(seat["wins"], seat["draws"], seat["losses"]) for seat in seats]

    def test_it_learns_both_sides_and_its_guests_play_their_own_way(self):
        self.call("train", QUIZ, *GUESTS, "--iterations", 20, "--out", "run", *TWIN)
        # Only perfect play draws every game with the right script, in either seat.
        self.assertEqual(self.outcomes("run", "right.yaml"), [(0, 400, 0)] * 2)
        in_seat_1 = self.result(
            "eval", "run", *sets("learner_seats=1", "opponents=wrong.yaml"), *TWIN
        )
        self.assertEqual(in_seat_1["mean_return"], 3)
        self.assertEqual(self.outcomes("run", "wrong.yaml"), [(400, 0, 0), (0, 0, 400)])
        pool = pool_of("run")
        rows = np.isin(pool["origins"], CONTENDS)
        self.assertEqual(list(pool["origins"][:3]), [0, 0, 1])
        self.assertFalse(pool["wins"][rows, 0].any() or pool["losses"][rows, 1].any())
        self.assertGreater(pool["losses"][2, 0], 0.5)
        self.assertTrue(np.isnan(pool["wins"][~rows]).all())

        # The page needs no guest's file.
        Path("wrong.yaml").unlink()
        page = ["report", "run", "--episodes", 4, *TWIN, "--pairing"]
        replays = self.result(*page, "20,g2")["runs"][0]["replays"]
        self.assertEqual(replays["20,g2"]["return"], 3)
        self.refused([*page, "20,g3"], "no entrant 'g3'")
        self.refused([*page, "20"], "two entrants")
        self.refused(["eval", "run", "right.yaml", "right.yaml"], "no seat is left")

    def test_each_role_learns_its_own_part_and_is_a_file_of_its_own(self):
        self.call("train", "roles.yaml", "--iterations", 20, "--out", "run", *TWIN)
        for role, sense, learner in (("even", "even_cue", "es"), ("odd", "odd_cue", "ppo")):
            shown = self.result("inspect", f"run/{role}.h5")
            self.assertEqual([each["name"] for each in shown["senses"]], [sense])
            self.assertEqual(shown["learner"], learner)
        config = ["--config", "roles.yaml"]
        self.assertEqual(
            self.outcomes("run/even.h5", "wrong.yaml", "wrong.yaml", *config)[0], (400, 0, 0)
        )
        self.assertGreater(self.outcomes("run/odd.h5", "wrong.yaml", *config)[1][0], 390)
        self.assertIn("first role, even", self.call("eval", "run", "--episodes", 1, *TWIN)[1])
        swapped = ["eval", "run/odd.h5", "run/even.h5", "run/even.h5", *config, *TWIN]
        self.refused(swapped, "odd.h5", "seat 0", "none of its senses, such as 'odd_cue'")
        self.refused(["eval", "right.yaml", *config], "no role's champion")

        again = ["train", "roles.yaml", "--iterations", 1, *TWIN, "--out"]
        self.assertEqual(self.call(*again, "next", "--from", "run")[1].count("carry over"), 2)
        self.refused([*again, "other", "--from", "run/odd.h5"], "holds no even.h5")
        self.refused([*again, "run", "--overwrite", *sets("opponents=run/odd.h5")], "will replace")
        self.refused(["export", "run/even.h5", "-o", "run/odd.h5"], "odd.h5")
        self.refused(["eval", "run/checkpoint.h5", *config], "no role's champion")
        Path("guests.yaml").write_text(ROLES + "opponents: wrong.yaml\n")
        judged = ["eval", "run/odd.h5", "--episodes", 50, *TWIN]
        self.assertEqual(
            self.result(*judged, "--config", "guests.yaml"), self.result(*judged, *config)
        )
        Path("next/odd.h5").write_text("mine")
        self.refused([*again, "next", "--overwrite"], "odd.h5", "not part of a run")

    def test_a_resume_is_exact_and_the_pool_stays_bounded(self):
        self.call("train", QUIZ, *BUSY, *ES[:2], "--iterations", 1, "--out", "start", *TWIN)
        runs = {
            "roles": ["roles.yaml", *BUSY, *sets("opponents=right.yaml")],
            "ga": [
                QUIZ,
                *BUSY,
                "--from",
                "start",
                *sets("learner={population: 8, episodes: 3}", "learner.kind=ga"),
            ],
        }
        for name, run in runs.items():
            with self.subTest(name):
                train = ["train", *run, *TWIN, "--overwrite", "--iterations"]
                wanted = self.result(*train, 8, "--out", "whole")["digest"]
                self.call(*train, 4, "--out", name)
                resume = ["train", f"{name}/config.yaml", *TWIN, "--resume", "--iterations"]
                self.assertEqual(self.result(*resume, 8)["digest"], wanted)
                self.assertEqual(snapshot(name)["best.h5"], snapshot("whole")["best.h5"])
                pool = pool_of(name)
                self.assertEqual(np.count_nonzero(pool["origins"]), 5)
                self.assertEqual(pool["iterations"][-1], 8)
                self.refused([*resume, 9, *sets("league.size=6")], "league.size was 5")

    def test_a_resume_refuses_roles_that_have_changed(self):
        even, odd = (
            "  even: {seats: 0}\n",
            "  odd: {seats: 1, controller: {kind: behaviour, file: b.yaml}}\n",
        )
        head = "task: quiz.c\ncheck: false\ncontroller: {hidden: 2}\n"
        head += "learner: {population: 4}\nroles:\n"
        Path("b.yaml").write_text(SCRIPT.format("1 (0.5..2)"))
        Path("c.yaml").write_text(head + even + odd)
        Path("swapped.yaml").write_text(head + odd + even)
        resume = [*TWIN, "--out", "run", "--resume", "--iterations", 1]
        self.call("train", "c.yaml", *resume)
        self.refused(["train", "swapped.yaml", *resume], "another order")
        self.refused(["train", "run/config.yaml", *resume, *sets("learner.population=6")], "was 4")
        Path("b.yaml").write_text(SCRIPT.format("-1 * 1 (0.5..2)"))
        self.refused(["train", "c.yaml", *resume], "role 'odd' has changed")

    def test_a_large_network_changes_sides_too(self):
        large = sets("controller.hidden=[32, 32]", "check=false", "learner.population=64")
        self.call("train", QUIZ, *large, "--iterations", 40, "--out", "run", *TWIN)
        for seat in (0, 1):
            against = sets(f"learner_seats={seat}", "opponents=wrong.yaml")
            self.assertGreater(self.result("eval", "run", *against, *TWIN)["mean_return"], 2.9)

    def test_a_damaged_pool_is_refused(self):
        train = ["train", QUIZ, *BUSY, *ES, *TWIN, "--out", "run", "--resume", "--iterations"]
        self.call(*train, 2)
        with h5py.File("run/checkpoint.h5", "r+") as file:
            file["league/origins"][:] = 4
        self.call("export", "run/checkpoint.h5", "-o", "run/checkpoint.h5", "--reseal")
        self.refused([*train, 3], "league/origins")

    def test_what_cannot_work_is_refused_with_its_reason(self):
        for config, settings, words in (
            (QUIZ, ["league=false"], ["rewards cancel", "league: true"]),
            (DIAL, ["league=true"], ["one seat"]),
            (QUIZ, ["learner_seats=[0, 1]"], ["nobody to play"]),
            (QUIZ, ["learner=qnet"], ["qnet cannot play in a league"]),
            (QUIZ, ["learner={kind: ppo, worlds: 16}", "check=false"], ["never change sides"]),
            (QUIZ, ["league=maybe"], ["true or false"]),
            (QUIZ, ["league.sise=4"], ["league.sise", "size"]),
            (QUIZ, ["controller.senses=even_cue"], ["seat 1", "none of its senses", "roles"]),
            ("roles.yaml", ["league=false"], ["roles.yaml:6", "turns off"]),
            ("roles.yaml", ["roles.odd.seats=[1, 2]"], ["'even' and 'odd' both have seat 2"]),
            ("roles.yaml", ["seats=4"], ["no role has seat 3"]),
            ("roles.yaml", ["roles.odd.seats=3"], ["from 0 to 2"]),
            ("roles.yaml", ["roles.odd.seats="], ["'odd' has no seat"]),
            ("roles.yaml", ["roles.odd.sense=cue"], ["roles.odd.sense", "senses"]),
            ("roles.yaml", ["roles.Best.seats=0"], ["cannot be 'Best'"]),
            ("roles.yaml", ["roles.a/b.seats=0"], ["cannot be 'a/b'"]),
            ("roles.yaml", ["learner_seats=0"], ["Remove 'learner_seats'"]),
            ("roles.yaml", ["league.size=3"], ["at least 4"]),
        ):
            with self.subTest(settings):
                self.refused(["train", config, *sets(*settings), "--out", "run", *TWIN], *words)
                self.assertFalse(Path("run").exists())

    @full_only
    def test_a_duellist_beats_scripts_that_it_never_met(self):
        duel = ROOT / "bench/games/duel.yaml"
        self.call("train", duel, *sets("learner=es", "check=false"), "--iterations", 100)
        scripts = sets("parameters.rival=[expert, novice, rusher, turtle, spacer]")
        self.assertGreater(self.result("eval", "runs/duel", *scripts, *TWIN)["success_rate"], 0.7)


class Bits(Case):
    def test_every_way_of_playing_gives_the_same(self):
        write_inputs()
        ways = [["--threads", 1, "--launch-ticks", 3], *tier([], [["--lanes", 1], ["--lanes", 4]])]
        for learner, more in ((ES, tier([], ["episode", "seat", "tile"])), (PPO, [])):
            train = ["train", QUIZ, *BUSY, *GUESTS, *learner, *sets("seats=3"), "--iterations", 4]
            wanted = self.result(*train, *TWIN, "--overwrite")["digest"]
            for way in ways + [["--form", form] for form in more]:
                with self.subTest(learner=learner[1], way=way):
                    self.assertEqual(self.result(*train, *way, "--overwrite")["digest"], wanted)


if __name__ == "__main__":
    unittest.main()
