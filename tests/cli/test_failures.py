"""What `eval` says of failures, its table of episodes, and its exit status for a game's CI."""

import csv
import json
import os
import re
import shlex
import shutil
import signal
import unittest
from pathlib import Path

from support import ROOT, SANITIZED, TWIN, Case, full_only, sets, wait_for

TASKS = ROOT / "tests/tasks"
WALK = [TASKS / "trap-walker.yaml", "--config", TASKS / "trap.yaml"]
CRACK = (9, 7.25)
# Everything varies. The crack holds or swallows 1 start in 50, and 1 load in 100 is too heavy.
VARIED = sets(
    "parameters.level=[a.map, =b.map]",
    "parameters.crack=[swallows, holds]",
    "parameters.crack_share=0.02",
    "parameters.load_kg=[0, 100]",
    "parameters.hat=[-3, 5]",
)

# One walker in 100 sticks at x = 3, at any y. Its goal comes first, in the state and the drawing.
SEAM = """#include <stampede/task.h>
STAMPEDE_MAX_TICKS(100);
struct stampede_senses { STAMPEDE_SENSE(none, 0, 1); };
struct stampede_actions { STAMPEDE_ACTION(step, 0, 1); };
struct stampede_state { stampede_vec2 goal, at; bool sticks; };
STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *e, stampede_state *me) {
    me->at.y = stampede_random(e, 0, 0, 20);
    me->goal = stampede_vec2_of(10, stampede_random(e, 1, 0, 20));
    me->sticks = stampede_random(e, 2, 0, 1) < 0.01f;
}
STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *e, const stampede_state *me,
                                        stampede_senses *senses) {}
STAMPEDE_FUNCTION float stampede_step(stampede_episode *e, stampede_state *me,
                                      const stampede_actions *actions) {
    me->at.x = stampede_min(me->at.x + actions->step, me->sticks ? 3.0f : 10.0f);
    return 0;
}
STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *e, const stampede_state *me,
                                      stampede_metrics *metrics) {
    return me->at.x == me->goal.x;
}
STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *e, const stampede_state *me,
                                     stampede_canvas *c) {
    stampede_draw_circle(c, me->goal, 0.5f, GOAL);
    stampede_draw_circle(c, me->at, 0.3f, OWN);
}
"""


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def places_of(result):
    return [group for group in result["failures"]["groups"] if group["place"]]


def page_run(path):
    return json.loads(re.search('id="data">(.*?)</script>', Path(path).read_text())[1])["runs"][0]


class Failures(Case):
    def setUp(self):
        super().setUp()
        for name in "a.map", "=b.map":
            shutil.copy(TASKS / "trap.map", name)

    def assert_at_crack(self, group):
        self.assertAlmostEqual(group["place"]["x"], CRACK[0], delta=0.03)
        self.assertAlmostEqual(group["place"]["y"], CRACK[1], delta=0.03)
        self.assertLess(group["place"]["radius"], 0.2)

    def measured(self, *arguments):
        """Gives the command's JSON, and its peak memory in KiB, and its advice."""
        process = self.start(*arguments, "--json")
        out = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        err = process.stderr.read()
        self.assertEqual(status, 0, err)
        return json.loads(out), usage.ru_maxrss, err

    def test_a_trap_of_one_start_in_10000_is_found_shown_and_replayed(self):
        # It ends episodes in the same way as 2,000 times as many that end all over the hall.
        command = ["eval", *WALK, *sets("parameters.crack=swallows"), *TWIN]
        self.call(*command, "--places", "--episodes", 1)  # so that no compiler's memory counts
        fewer, less, _ = self.measured(*command, "--episodes", 100_000)
        result, more, err = self.measured(*command, "--episodes", 1_000_000)
        self.assertEqual(fewer["failures"]["places"], "drawing")
        if not SANITIZED:  # which keeps what has been freed
            # The map of places fills up to its 16 MiB. Keeping the records would take 60 more.
            self.assertLess(more, less + 16 * 1024)
        (trap,) = places_of(result)
        self.assert_at_crack(trap)
        fallen = round(result["metrics"]["in_crack"] * 1e6)
        self.assertTrue(50 < fallen <= trap["count"] < 1.25 * fallen, (fallen, trap))
        self.assertEqual(result["failures"]["count"], round(1e6 * (1 - result["success_rate"])))
        counts = [group["count"] for group in result["failures"]["groups"]]
        self.assertEqual(sum(counts), result["failures"]["count"])

        arguments = shlex.split(err.split("failures: stampede ")[1])
        self.assertEqual(arguments[-1].split(",")[0], str(trap["episodes"][0]))
        others = ",".join(map(str, trap["episodes"][1:]))
        replays = self.result(*arguments, "--episode", others)["runs"][0]["replays"]
        for episode in trap["episodes"]:  # they start from 1 to 3, and earn their strides
            self.assertTrue(6 <= replays[f"episode {episode}"]["return"] <= 8.25)
        self.assertEqual(len(trap["episodes"]), 3)

    def test_the_groups_the_table_and_the_replays_agree(self):
        command = ["eval", *WALK, *VARIED, "--episodes", 20_000, "--seed", 5, "--places"]
        result = self.result(*command, *TWIN, "--each", "all.csv", "--report", "all.html")
        rows = rows_of("all.csv")
        own = ["episode", "return", "success", "ticks"]
        metrics = ["in_crack", "load_kg", "hat_seen", "arrived_y"]
        self.assertEqual(
            list(rows[0]), [*own, *metrics, "level", "crack", "parameters.load_kg", "hat"]
        )
        self.assertEqual([int(row["episode"]) for row in rows], list(range(20_000)))
        for column, key in ("return", "mean_return"), ("success", "success_rate"):
            self.assertAlmostEqual(sum(float(row[column]) for row in rows) / 20_000, result[key], 6)
        self.assertEqual({row["level"] for row in rows}, {"a.map", "'=b.map"})
        for row in rows:  # the task's own view of its parameters
            self.assertEqual(
                (row["load_kg"], row["hat_seen"]), (row["parameters.load_kg"], row["hat"])
            )
            self.assertEqual(row["arrived_y"] == "", row["success"] == "0")
            if row["in_crack"] == "1":
                self.assertEqual(row["ticks"] == "100", row["crack"] == "holds")

        places = places_of(result)
        found = {(group["kind"], group["place"]["level"]) for group in places}
        self.assertEqual(len(places), 4)
        self.assertEqual(found, {(k, n) for k in ("stopped", "ended") for n in (0, 1)})
        for group in places:
            self.assert_at_crack(group)
            crack = "holds" if group["kind"] == "stopped" else "swallows"
            wanted = {"in_crack": "1", "crack": crack}
            there = [
                int(row["episode"])
                for row in rows
                if wanted.items() <= row.items()
                and (row["level"] != "a.map") == group["place"]["level"]
            ]
            self.assertAlmostEqual(group["count"], len(there), delta=2)
            self.assertLessEqual(set(group["episodes"]), set(there))
        (heavy,) = result["failures"]["parameters"]
        self.assertEqual((heavy["name"], heavy["rate"]), ("load_kg", 1))
        self.assertTrue(99 < heavy["low"] < 99.4 and heavy["high"] > 99.9, heavy)

        run = page_run("all.html")
        self.assertEqual(run["failures"]["of"], 20_000)
        self.assertEqual(sum(dot[5] for dot in run["failures"]["dots"]), run["failures"]["count"])
        replays = {replay["episode"]: replay for replay in run["replays"] if "is_example" in replay}
        for group in *result["failures"]["groups"], heavy:
            replay, row = replays[group["episodes"][0]], rows[group["episodes"][0]]
            self.assertEqual((replay["ticks"], replay["successes"]), (int(row["ticks"]), 0))
            self.assertAlmostEqual(replay["return"], float(row["return"]), 6)
            self.assertEqual(replay["level"], int(row["level"] != "a.map"))

        out = self.call(*command, *TWIN)[0]
        self.assertRegex(
            out, r"stopped moving at \((9\.0|8\.9)\d*, 7\.250*\).* in level =b\.map +\d+,\d+,"
        )
        self.assertRegex(out, r"load_kg 99\.\d+ to (100|99\.\d+): 100% fail, against 2\d\.?\d*%")
        self.assertIn("--seed 5 --backend c --episode ", out)
        self.check_the_same(command, result, [*TWIN, "--threads", 1, "--batch-mib", 1], [])

    def check_the_same(self, command, wanted, *others):
        for options in others:
            with self.subTest(options):
                got = self.result(*command, *options, "--each", "again.csv")
                self.assertEqual(got, wanted)
                self.assertEqual(Path("again.csv").read_bytes(), Path("all.csv").read_bytes())

    @full_only
    def test_with_several_seats_the_one_that_fails_is_followed(self):
        crowd = sets("seats=3", "parameters.crack_share=0.05", "parameters.risk=0")
        command = ["eval", *WALK, *crowd, "--episodes", 300, "--places"]
        result = self.result(*command, *TWIN, "--each", "all.csv", "--report", "all.html")
        (stuck,) = result["failures"]["groups"]
        self.assert_at_crack(stuck)
        shares = [float(row["success"]) for row in rows_of("all.csv")]
        self.assertEqual(stuck["count"], sum(share < 1 for share in shares))
        failed = [episode for episode, share in enumerate(shares) if share < 1][:12]
        self.call("report", *WALK, *crowd, *TWIN, "--episode", ",".join(map(str, failed)))
        asked = [
            own for own in page_run("report.html")["replays"] if own.get("is_example") is False
        ]
        self.assertEqual({own["watched"] for own in asked}, {0, 1, 2})
        self.check_the_same(command, result, ["--form", "seat", "--launch-ticks", 7])

    def test_a_task_that_draws_nothing_is_placed_by_its_state(self):
        source = (TASKS / "trap.c").read_text()
        Path("bare.c").write_text(source[: source.index("STAMPEDE_FUNCTION void stampede_draw_")])
        Path("bare.yaml").write_text("task: bare.c\nparameters: {crack_share: 0.01}\n")
        result = self.result("eval", WALK[0], "--config", "bare.yaml", "--places", *TWIN)
        self.assertEqual(result["failures"]["places"], "state")
        (stuck,) = places_of(result)
        self.assertEqual(stuck["kind"], "stopped")
        self.assert_at_crack(stuck)

    def test_the_character_is_told_from_its_goal_and_a_seam_is_given_as_a_line(self):
        Path("walk.yaml").write_text("task: walk.c\n")
        Path("go.yaml").write_text("do: {step: 1}\n")
        for goal, own in ("STAMPEDE_GREEN", "STAMPEDE_RED"), ("c->colour", "c->colour"):
            Path("walk.c").write_text(SEAM.replace("GOAL", goal).replace("OWN", own))
            walk = ["eval", "go.yaml", "--config", "walk.yaml", "--places", *TWIN]
            self.assertIn("stopped moving along x = 3 ", self.call(*walk)[0])
        Path("walk.c").write_text(SEAM.replace("GOAL", "c->colour").replace("OWN", "0xff0000"))
        said = self.call(*walk)[0]
        self.assertIn("hardly ever moves", said)
        self.assertNotIn("stopped moving", said)

    def test_levels_with_one_file_name_are_told_apart(self):
        for folder in "cave", "town":
            os.mkdir(folder)
            shutil.copy("a.map", folder)
        levels = sets("parameters.level=[cave/a.map, town/a.map, =b.map]")
        self.call("eval", *WALK, *levels, "--episodes", 50, "--each", "all.csv", *TWIN)
        named = {row["level"] for row in rows_of("all.csv")}
        self.assertEqual(named, {"cave/a.map", "town/a.map", "'=b.map"})

    def test_a_least_success_rate_gives_its_own_exit_status(self):
        command = ["eval", *WALK, "--episodes", 1000, *TWIN]
        result = self.result(*command)
        self.assertEqual(result["failures"]["places"], "skipped")
        rate = result["success_rate"]
        self.call(*command, "--min-success", rate)
        out, err = self.call(*command, "--min-success", rate + 0.0005, "--json", status=3)
        self.assertEqual(json.loads(out), result)
        self.assertIn(f"the success rate, {rate}, is below --min-success", err)

    def test_a_table_replaces_only_a_table_and_only_when_it_is_whole(self):
        command = ["eval", *WALK, *TWIN]
        self.call(*command, "--episodes", 5, "--each", "all.csv")
        Path("mine.csv").write_text("episode,tick,seat\n")
        Path("folder.csv").mkdir()
        before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
        for arguments, *words in [
            (["--each", "mine.csv"], "mine.csv", "not an earlier table"),
            (["--each", "folder.csv"], "not an earlier table"),
            (["--each", "a.map"], "ends in .csv"),
            (["--each", "nowhere/a.csv"], "there is no folder nowhere"),
            (["--report", "mine.csv"], "Give --report a name that ends in .html"),
            (["--min-success", "95"], "from 0 to 1"),
            (["--min-success", "nan"], "from 0 to 1"),
            (["--places", "--no-places"], "contradict"),
        ]:
            with self.subTest(arguments):
                self.refused([*command, *arguments], *words)
        for number in "-1", "1.5", "4000000000", "12,045", "3,", ",".join(map(str, range(65))):
            self.refused(["report", *WALK, f"--episode={number}"], "--episode")

        endless = self.start(*command, "--episodes", 4 * 10**9, "--no-places", "--each", "all.csv")
        partial = Path(".all.csv.partial")
        wait_for(lambda: partial.exists() and partial.stat().st_size > 1000)
        endless.send_signal(signal.SIGINT)
        self.assertEqual(endless.wait(), 130)
        self.assertEqual(Path("all.csv").read_bytes(), before[Path("all.csv")])
        self.assertEqual(Path("mine.csv").read_bytes(), before[Path("mine.csv")])
        self.call(*command, "--episodes", 7, "--each", "all.csv")
        self.assertEqual(len(rows_of("all.csv")), 7)
        self.assertFalse(partial.exists())


if __name__ == "__main__":
    unittest.main()
