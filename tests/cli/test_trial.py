"""Training checks before it trains, and again with its champion. A faulty line ends in // KIND."""

import json
import os
import unittest
from pathlib import Path

from support import HERD, ROOT, TWIN, TwinCase, sets
from test_check import CONFIG, FOLDER, write

TRAIN = ["train", CONFIG, "--out", "run", "--iterations", 1]
TRAIN += sets("learner.population=16", "learner.episodes=2", "validation.episodes=8")
NO_COMPILER = {**os.environ, "CC": "no-such-cc", "CLANG": "no-such-clang"}


class Trial(TwinCase):
    def stops(self, words, *options, env=None, **parts):
        ((line, _),) = write(**parts)
        return self.refused([*TRAIN, *options], f"{FOLDER / 'game.c'}:{line}: ", words, env=env)

    def test_a_nan_sense_stops_it_before_anything_is_written(self):
        parts = dict(
            senses="STAMPEDE_SENSE(side, -1, 1);",
            observe="senses->side = me->x / stampede_abs(me->x); // nan",
        )
        self.assertIn("tick 0", self.stops("the sense 'side' is NaN", **parts))
        self.assertFalse(Path("run").exists())
        self.call(*TRAIN, *sets("check=false"))

    def test_bad_indices_of_each_form(self):
        state = "float trail[4], grid[2][3]; struct { float x[2]; } foes[3]; int count;"
        top = "#include <string.h>\nstatic const float gears[] = {1, 2, 3};\n"
        late = "episode->tick / 4"
        for words, step, more in (
            ("index 4 is outside an array of 4", f"me->trail[{late}] = 1; // index", ""),
            (
                "index -1 is outside an array of 3",
                "me->x += gears[(int)actions->push]; // index",
                "",
            ),
            ("index 3 is outside an array of 3", f"me->grid[0][{late}] = 1; // index", ""),
            ("array of 3", f"me->foes[{late}].x[0] = 1; // index", ""),
            ("array of 4", f"float *own = me->trail;\nown[{late}] = 1; // index", ""),
            ("past the end", f"*(me->trail + {late}) = 1; // index", ""),
            ("past the end", "float *next = &me->trail[me->count++];\n*next = 1; // index", ""),
            ("17 bytes", "memset(me->trail, 0, episode->tick); // index", ""),
            ("array of 4", "while (me->trail[me->count] == 0) // index\n me->count++;", ""),
            (
                "past the end",
                f"put(&me->trail[2], {late});",
                "static void set(float *at) {\n*at = 1; // index\n}\n"
                "static void put(float ring[], int i) { set(ring + i); }",
            ),
        ):
            with self.subTest(step):
                self.stops(words, state=state, top=top + more, step=step)

    def test_valid_pointers_pass_on_both_backends(self):
        write(
            state="float trail[4], grid[2][3];",
            top="#include <string.h>\n"
            "static float sum(const float *at, const float *end) {\n"
            "    float total = end[-1];\n    while (at < end) total += *at++;\n"
            "    return total;\n}",
            step="const int n = episode->tick % 4 + 1;\n"
            "float *next = &me->trail[n], *flat = &me->grid[0][0];\n"
            "if (n < 4) *next = next[-1] + 1;\nflat[n + 1] = sum(me->trail, me->trail + n);\n"
            "memmove(&me->trail[1], me->trail, 3 * sizeof(float));\n"
            "memset(me->grid[0], 0, sizeof me->grid);",
        )
        for backend in "c", "opencl":
            self.assertNotIn("warning", self.call(*TRAIN, "--overwrite", "--backend", backend)[1])

    def test_divisors_assertions_and_loops(self):
        self.stops("division by zero", judge="metrics->miss = 7 % me->hits; // division")
        self.stops("assertion", top="#include <assert.h>", step="assert(me->x < 19); // crash")
        self.stops("does not end", reset="while (me->x < 1) // endless-loop\n me->hits++;")

    def test_a_comment_that_swallows_code(self):
        for comment in "// speed \\", "// speed \\ ", "/* speed":
            write(step=f"{comment}\nme->x *= 0.9f;\nme->hits++; /* a hit */")
            line = (FOLDER / "game.c").read_text().splitlines().index(f"    {comment}") + 1
            self.refused(TRAIN, f"game.c:{line}: ", "swallows")

    def test_it_changes_no_result_of_a_task_with_props_or_of_a_table(self):
        for config in HERD, ROOT / "tests/tasks/corridor-qtable.yaml":
            train = ["train", config, "--iterations", 1, "--overwrite", "--json"]
            out, err = self.call(*train, *sets("check=true"))
            self.assertNotIn("not checked", err)
            self.assertEqual(json.loads(out)["digest"], self.result(*train[:-1])["digest"])

    def test_a_seat_that_is_not_there(self):
        step = "if (episode->tick == 7)\n me->hits = stampede_seat_at(episode, 2).hits; // index"
        self.stops("there is no seat 2", step=step)

    def test_what_only_the_champion_reaches_fails_the_run_but_it_is_saved(self):
        # Only a constant push of about 0.5 gets here, and random play holds no such action so long.
        err = self.stops(
            "with the champion",
            *sets("controller=vector", "max_ticks=200", "learner.population=256", "seats=1"),
            senses="STAMPEDE_SENSE(prize, 0, 1);",
            step="me->hits += stampede_abs(actions->push - 0.5f) < 0.05f;\n"
            "me->x = -stampede_abs(actions->push - 0.5f);",
            observe="senses->prize = stampede_sqrt(198.0f - (float)me->hits); // nan",
        )
        self.assertIn("tick 199", err)
        self.assertTrue(Path("run/best.h5").exists())

    def test_a_sense_whose_range_does_not_suit_is_named_once(self):
        wanted = write(
            senses="STAMPEDE_SENSE(far, 0, 1); // range\n"
            "STAMPEDE_SENSE(tiny, -1e4f, 1e4f); // range\n"
            "STAMPEDE_SENSE(fixed, 0, 100);\nSTAMPEDE_BINNED_SENSE(side, -1e4f, 1e4f, 0);",
            observe="senses->far = me->x + 100;\nsenses->tiny = senses->side = me->x;\n"
            "senses->fixed = 1;",
        )
        warnings = [line for line in self.call(*TRAIN)[1].splitlines() if "warning" in line]
        self.assertEqual(len(warnings), 2, warnings)
        phrases = ("'far' went from 81 to 119, and was outside", "only 0.19% of its range")
        for (line, _), warning, words in zip(sorted(wanted), warnings, phrases):
            self.assertIn(f"game.c:{line}: ", warning)
            self.assertIn(words, warning)
        findings = self.result("check", CONFIG, *TWIN, env={**os.environ, "CLANG": "no"})[
            "findings"
        ]
        self.assertEqual({(found["line"], found["kind"]) for found in findings}, wanted)

    def test_train_and_check_need_no_compiler_on_the_host(self):
        step = "me->hits = stampede_seat_at(episode, episode->seat - 1).hits; // index"
        self.stops("there is no seat -1", "--backend", "opencl", env=NO_COMPILER, step=step)
        (found,) = self.result("check", CONFIG, env=NO_COMPILER, status=2)["findings"]
        self.assertEqual((found["kind"], found["function"]), ("index", "stampede_step"))


if __name__ == "__main__":
    unittest.main()
