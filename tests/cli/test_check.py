"""`stampede check`, on tasks with the slips that people make. A faulty line ends in // KIND."""

import os
import re
import shutil
import unittest
from pathlib import Path

from support import FULL, ROOT, SANITIZED, Case, sets

TASK = """#include <stampede/task.h>
STAMPEDE_MAX_TICKS(20);
STAMPEDE_SEATS(2, 1, 4);
struct stampede_senses {
    STAMPEDE_SENSE(x, -20, 20);
    @senses
};
struct stampede_actions {
    STAMPEDE_ACTION(push, -1, 1);
    @actions
};
struct stampede_metrics {
    STAMPEDE_METRIC(miss);
};
struct stampede_state {
    float x;
    int hits;
    @state
};
@top
STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    @reset
}
STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    senses->x = me->x;
    @observe
}
STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    me->x += actions->push;
    @step
    return me->x;
}
STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    @judge
    return me->x > 0;
}
STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *episode, const stampede_state *me,
                                     stampede_canvas *canvas) {
    stampede_plot(canvas, "twice", 2 * me->x);
    @draw
}
"""
FOLDER = Path("my tâsk: 2")
CONFIG = FOLDER / "config.yaml"
ERRORS = {"compile", "index", "division", "cast", "shift", "endless-loop", "crash", "nan", "bits"}


def write(**parts):
    """Gives the kind of finding that each marked line wants."""
    source = re.sub(r"@(\w+)", lambda found: parts.get(found[1], ""), TASK)
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "game.c").write_text(source)
    CONFIG.write_text("task: game.c")
    marks = enumerate((re.search(r"// ([a-z-]+)$", line) for line in source.splitlines()), 1)
    return {(number, mark[1]) for number, mark in marks if mark}


def only_in(episode):
    """A condition that holds only in the tester's episode 1, 2 or 3, in tick 19."""
    return f"episode->tick == 19 && me->x == {dict(zero=0, most=20, least=-20)[episode]}"


class Check(Case):
    def found(self, *options, env=None, backend="c", **parts):
        """Checks the task, which must give just the marked findings. Gives those in line order."""
        wanted = write(**parts)
        fails = any(kind in ERRORS for _, kind in wanted)
        arguments = ("check", CONFIG, "--backend", backend, *options)
        self.report = self.result(*arguments, status=2 * fails, env={**os.environ, **(env or {})})
        findings = sorted(self.report["findings"], key=lambda finding: finding["line"])
        self.assertEqual({(found["line"], found["kind"]) for found in findings}, wanted, findings)
        self.assertEqual({found["file"] for found in findings} - {str(FOLDER / "game.c")}, set())
        return findings

    def says(self, findings, *phrases):
        self.assertEqual(len(findings), len(phrases))
        for finding, phrase in zip(findings, phrases):
            self.assertIn(phrase, finding["message"])

    def test_bad_indices_and_sums_with_either_compiler(self):
        parts = dict(
            state="float trail[4];",
            top="static const float gears[] = {1, 2, 3};",
            step=f"if ({only_in('most')})\n"
            "    me->trail[episode->tick - 15] = 1; // index\n"
            f"if ({only_in('least')})\n"
            "    return gears[(int)actions->push]; // index\n"
            "if (episode->tick == 7 && me->x < -3.5f && me->x > -7)\n"
            "    return stampede_seat_at(episode, episode->seat + 2).x; // index\n"
            "if (episode->tick == 5 && me->x > 3.5f && me->x < 6)\n"
            "    me->hits = (uint8_t)(me->x * 100); // cast\n"
            "if (episode->tick == 11 && me->x > 4 && me->x < 12)\n"
            "    me->hits = 1 << 3 * episode->tick; // shift",
            judge="if (me->x == 0)\n    metrics->miss = episode->tick / me->hits; // division",
        )
        for compiler in filter(shutil.which, ("gcc", "clang")):
            findings = self.found(env={"CC": compiler}, **parts)
            self.says(
                findings,
                "index 4 is outside an array of 4",
                "index -1 is outside an array of 3",
                "there is no seat 2",
                "does not fit in",
                "shifted by 33",
                "integer division by zero",
            )
            when = [findings[0][key] for key in ("episode", "tick", "seat", "function")]
            self.assertEqual(when, [2, 19, 0, "stampede_step"])

    def test_a_pointer_that_leaves_its_array(self):
        self.found(
            env={"CC": "gcc"},
            top="static float ends(const float *values, int count) {\n"
            "    return values[0] + values[count]; // index\n}",
            step="const float pair[2] = {me->x, 1};\nme->x = ends(pair, episode->seats);",
        )

    def test_nans_are_traced_to_where_they_arose(self):
        findings = self.found(
            senses="STAMPEDE_SENSE(side, -1, 1);",
            observe="if (episode->tick == 19)\n"
            "    senses->side = me->x / stampede_abs(me->x); // nan",
            step=f"if ({only_in('least')})\n    return stampede_sqrt(me->x); // nan",
            judge="metrics->miss = me->x < 20 ? 0 : stampede_exp(5 * me->x); // nan",
        )
        self.says(findings, "sense 'side' is NaN", "reward is NaN", "metric 'miss' is infinity")
        self.says(findings, "divides 0 by 0", "square root", "grows without limit")
        self.assertEqual([(f["episode"], f["tick"]) for f in findings], [(1, 19), (3, 19), (2, 20)])

    def test_the_loop_that_does_not_end_is_told_from_those_round_and_in_it(self):
        self.found(
            reset="for (int i = 0; i < 3; i++) {\n"
            "    do {\n"
            "        STAMPEDE_FOR(j, 100) me->hits = j;\n"
            "    } while (me->x < 0.5f); // endless-loop\n}"
        )
        findings = self.found(draw="for (uint8_t i = 0; i < 256; i++) // endless-loop\n;")
        self.assertEqual(findings[0]["function"], "stampede_draw")

    def test_a_crash_ends_only_the_child(self):
        findings = self.found(
            judge="for (int i = 0; i < 1; i++) // crash\n"
            "    metrics->miss = episode->tick < 0 ? 0 : ((const float *)episode->seat_states)"
            "[(int64_t)episode->tick << 40];"
        )
        self.assertEqual(findings[0]["function"], "stampede_judge")

    def test_compile_errors_come_with_remedies(self):
        self.says(self.found(observe="me->hits = 1; // compile"), "Only reset and step")
        findings = self.found(step="me->x = lerp(me->x, 1); // compile\nme->y = 2; // compile")
        self.says(findings, "cannot call lerp", "'y'")
        self.says(self.found(step="me->x = stampede_vec2_length(1); // compile"), "'stampede_vec2'")
        self.says(self.found(senses="STAMPEDE_SENSE(y, 1, 0); // compile"), "'y'")
        self.says(self.found(senses="STAMPEDE_SENSE(half, 0, 1); // compile"), "reserves")
        findings = self.found(
            state="float *target; // compile",
            top="static int depth(int n) {\n    return n ? depth(n - 1) : 0; // compile\n}",
        )
        self.says(findings, "pointer", "recursion")

    def test_warnings_fail_only_when_strict(self):
        findings = self.found(
            senses="STAMPEDE_SENSE(far, 0.0, 1.5); // range\nSTAMPEDE_SENSE(hits, 0, 9); // unused",
            actions="STAMPEDE_CHOICE(jump, 0, 1); // unused",
            top="static const float DT = 1 / 60; // suspect\n"
            "STAMPEDE_FUNCTION void stampede_draw_props(void) {} // unused",
            reset="const float fine = 0.5, also = stampede_max(-0.25, fine);\n"
            "const float a = stampede_random(episode, 0, 0, also);\n"
            "me->x = a - stampede_random(episode, 0, 0, also); // random",
            observe="senses->far = me->x + me->hits * 0;",
            step="me->x *= 0.99;\n"
            "me->hits = me->hits * 1103515245 + 12345; // overflow\n"
            "if (me->x = me->x) me->hits++; // suspect",
        )
        self.assertIn("stampede_draw_prop", findings[4]["message"])
        out, err = self.call("check", CONFIG, "--backend", "c", "--strict", status=2)
        self.assertRegex(out, r"game.c:\d+: warning: 1 / 60 is 0.*\n +\d+ \| static const")
        self.assertIn("0 errors, 8 warnings", out)
        self.assertIn("fails the check", err)

    def test_a_reward_that_never_varies(self):
        write(step="return me->x > 100;")
        findings = self.result("check", CONFIG, "--backend", "c")["findings"]
        self.assertEqual([finding["kind"] for finding in findings], ["reward"])

    def test_a_very_long_episode_is_cut_short(self):
        self.found(*sets("max_ticks=1000000000"), env={"CLANG": "none"}, observe="senses->x = 1;")
        self.assertEqual((self.report["episodes"], self.report["steps"]), (1, 100000))
        self.assertIn("cut short", self.report["parts"]["episodes"]["outcome"])

    def test_what_stays_scalar(self):
        findings = self.found(
            state="float board[3][3];",
            observe="for (int i = 0; i < me->hits; i++) // scalar\n"
            "    senses->x = senses->x * senses->x / 20;",
            step="me->hits = episode->tick % 3;",
        )
        self.says(findings, "not unrolled")
        findings = self.found(
            state="float board[9][9];",
            step="me->x += me->board[episode->tick % 3][me->x > 0]++ * 0; // scalar",
        )
        self.says(findings, "known only while playing")
        self.says(self.found(step="while (me->x > 3) // scalar\n me->x -= 3;"), "no fixed count")

    def test_what_cannot_be_checked_is_said(self):
        write()
        bare = {**os.environ, "CC": "no-such-cc", "CLANG": "no-such-clang"}
        out, err = self.call("check", CONFIG, "--backend", "c", status=1, env=bare)
        self.assertRegex(out, "episodes +not checked: that needs a C compiler")
        self.assertRegex(out, "vectors +not checked: that needs clang")
        self.assertIn("no episode was checked", err)
        self.refused(["check", CONFIG, *sets("seats=9")], "seats")

    def test_the_trace_is_of_the_first_episode_that_goes_wrong(self):
        step = "if (episode->tick == 18 && me->x == 19)\n return stampede_log(-me->x); // nan"
        self.found("--trace", *sets("seats=1"), step=step)
        trace = self.report["trace"]
        self.assertEqual(trace["episode"], 2)
        self.assertEqual(trace["columns"], ["tick", "seat", "x", "push", "reward", "twice"])
        self.assertEqual(trace["rows"][:18], [[t, 0, t, 1, t + 1, 2 * t] for t in range(18)])
        self.assertEqual(trace["rows"][18:], [[18, 0, 18, 1, None, 36]])
        out, _ = self.call("check", CONFIG, "--backend", "c", "--trace", "--episode", 3)
        self.assertRegex(out, r"episode 3\ntick seat +x +push +reward +twice\n")
        self.assertRegex(out, r"\n +19 +1 +-19 +-1 +-20 +-38\n")

    def test_other_bits_on_the_device_are_an_error(self):
        # Only a compiler that reads the untouched file, as a game's does, takes this branch.
        write(step="#ifdef __GNUC__\nme->x += 1e-3f;\n#endif")
        findings = self.result("check", CONFIG, status=2)["findings"]
        self.assertEqual([(found["kind"], found["episode"]) for found in findings], [("bits", 0)])

    def test_no_false_alarms_on_the_shipped_tasks(self):
        configs = {}
        for config in sorted((ROOT / "configs").glob("*.yaml")):
            task = re.search(r"^task: *(\S+)", config.read_text(), re.M)
            configs.setdefault(task and task[1], config)
        self.assertGreaterEqual(len(configs), 6)
        # The lane loops of these are a step of CI's own.
        quick = {**os.environ, "CLANG": "none"}
        for config in configs.values() if FULL or SANITIZED else [configs["runner"]]:
            arguments = ("check", config, "--backend", "c", "--episodes", 8)
            self.assertEqual(self.result(*arguments, env=quick)["findings"], [], config)


if __name__ == "__main__":
    unittest.main()
