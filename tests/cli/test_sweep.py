"""A sweep's runs are ordinary runs, however they share devices, and whatever befalls the others."""

import json
import shutil
import signal
import statistics
import unittest
from pathlib import Path

from support import DIAL, STAMPEDE, TWIN, Case, TwinCase, metrics, sets, snapshot, wait_for
from test_sharing import HAS_MPI, MPIRUN, TWO_DEVICES, outcome

SWEEP = ["sweep", DIAL, "--out", "grid"]
GRID = [*SWEEP, "--vary", "learner.population=4,16", "--seeds", 3, "--iterations", 4]


def digests(result):
    return {run["name"]: run["digest"] for run in result["runs"]}


class Runs(TwinCase):
    def test_each_is_the_run_that_train_makes(self):
        varied = ["--vary", "controller.hidden=[], [3, 2]", "--vary", "learner=ga,es"]
        fixed = [*sets("learner.population=8"), "--iterations", 3]
        runs = self.result(*SWEEP, *fixed, *varied, "--seeds", 2, "--seed", 7)["runs"]
        self.assertEqual(len({run["digest"] for run in runs}), 8)
        self.assertIn("grid/hidden=3+2,learner=es,seed=8", [run["out"] for run in runs])
        for run in runs:
            own = sets(*(f"{key}={value}" for key, value in run["settings"].items()))
            train = ["train", DIAL, *own, *fixed, "--seed", run["seed"], "--out", "alone"]
            alone = self.result(*train, "--overwrite")
            self.assertEqual(outcome(run["out"], run), outcome("alone", alone))
            self.assertEqual(run["validation_return"], alone["validation_return"])

    def test_the_table_ranks_runs_and_settings(self):
        table = self.result(*GRID)
        for rows in (table["runs"], table["settings"]):
            returns = [row["validation_return"] for row in rows]
            self.assertEqual(returns, sorted(returns, reverse=True))
        for row in table["settings"]:
            own = [run for run in table["runs"] if run["settings"] == row["settings"]]
            returns = [run["validation_return"] for run in own]
            self.assertEqual(row["runs"], [run["name"] for run in own])
            self.assertAlmostEqual(row["validation_return"], statistics.mean(returns))
            self.assertAlmostEqual(row["standard_error"], statistics.stdev(returns) / 3**0.5)
        lines = self.call(*GRID)[0].splitlines()
        best = table["runs"][0]
        self.assertEqual(lines[1].split()[-2:], [best["digest"], best["name"]])
        self.assertRegex(lines[9], r"^ +1 .* 3  learner.population=16$")

    def test_it_resumes_and_may_gain_values_seeds_and_iterations(self):
        whole = self.result(*GRID)
        shutil.rmtree("grid")
        self.call(*SWEEP, "--vary", "learner.population=16", "--iterations", 2)
        first = metrics("grid/population=16,seed=1")
        self.assertEqual(digests(self.result(*GRID, "--resume")), digests(whole))
        self.assertEqual(metrics("grid/population=16,seed=1")[:2], first)
        self.refused([*SWEEP, "--seeds", 3], "population=4,seed=1", "leave out")
        self.refused([*GRID, *sets("learner.episodes=3")], "learner.episodes")
        again = self.result(*GRID, *sets("learner.episodes=3"), "--overwrite")
        self.assertFalse(set(digests(again).values()) & set(digests(whole).values()))

    def test_ctrl_c_saves_all(self):
        sweep = [*SWEEP, "--vary", "seed=3,5,9", "--at-once", 2]
        process = self.start(*sweep, "--iterations", 10**7, "--json")
        wait_for(lambda: len(list(Path("grid").glob("*/best.h5"))) == 2)
        self.refused(sweep, "another trainer")
        process.send_signal(signal.SIGINT)
        out, said = process.communicate()
        self.assertEqual(process.returncode, 130, said)
        *stopped, waiting = json.loads(out)["runs"]
        self.assertEqual((waiting["state"], waiting["seed"]), ("waiting", 9))
        for run in stopped:
            self.assertEqual(run["state"], "stopped")
            self.assertEqual(self.result("inspect", run["out"])["iterations"], run["iterations"])
        more = ["--iterations", max(run["iterations"] for run in stopped) + 1]
        resumed = self.result(*sweep, *more)
        self.assertEqual(digests(resumed), digests(self.result(*sweep, *more, "--overwrite")))

    def test_a_failed_run_loses_no_other(self):
        sweep = [*SWEEP, "--vary", "parameters.nan_above=-2,2", "--seeds", 2, "--json"]
        out, said = self.call(*sweep, status=2)
        table = json.loads(out)
        self.assertEqual([run["state"] for run in table["runs"]], 2 * ["finished"] + 2 * ["failed"])
        self.assertEqual([row["scored"] for row in table["settings"]], [2, 0])
        self.assertIn("the return was NaN", table["runs"][-1]["error"])
        self.assertIn("2 of 4 runs failed", said)
        self.assertEqual(len(self.result("report", "grid", "--episodes", 8)["runs"]), 2)

    def test_a_warning_that_all_runs_give_is_shown_once(self):
        said = self.call(*SWEEP, *sets("parameters.nan_above=0.8"), "--seeds", 3)[1]
        self.assertRegex(said, r"seed=\d: warning: .* training episode .* rank last")
        self.assertEqual(said.count("rank last"), 1)

    def test_bad_input_is_refused_before_anything_is_written(self):
        Path("bad.c").write_text(DIAL.with_suffix(".c").read_text().replace("-me->miss", "-lost"))
        many = ",".join(map(str, range(2, 100)))
        for options, *words in [
            (["learner.population"], "varies nothing"),
            (["learner.population=4,,8"], "value 2 is empty"),
            (["learner.population=64,2,048"], "2,048 would be two"),
            (["learner.population=4,8,4.0"], "listed twice"),
            (["controller.hidden=[4],[8"], "no partner"),
            (["learner.population=4,1"], "--vary learner.population=1"),
            (["learner.popluation=4,8"], "population"),
            (["learner.episodes=1", "--vary", "learner.episodes=2"], "varied twice"),
            (["iterations=1,2", "--iterations", 3], "another option sets iterations=3"),
            (["seed=1,2", "--seeds", 2], "given twice"),
            (["seed=1,x"], "not a seed"),
            ([f"learner.population={many}", "--seeds", 99], "at most 4096 runs"),
            ([f"task={DIAL.with_suffix('.c')},bad.c"], "bad.c:", "lost"),
            (["seed=1,2", *sets("learner.experience=past.h5")], "experience_added=0"),
        ]:
            with self.subTest(options):
                self.refused([*SWEEP, "--vary", *options], *words)
                self.assertFalse(Path("grid").exists())
        self.refused(["sweep", DIAL], "--out")

    def test_it_harms_no_other_files(self):
        self.call("train", DIAL, "--iterations", 1, "--out", "grid")
        before = snapshot("grid")
        self.refused([*SWEEP, "--overwrite"], "a single run")
        self.assertEqual(snapshot("grid"), before)
        shutil.rmtree("grid")
        Path("grid").mkdir()
        outside = {"sweep_version": 1, "runs": [{"name": "../x=1", "settings": {}, "seed": 1}]}
        for content in ("my notes", json.dumps(outside)):
            Path("grid/sweep.json").write_text(content)
            for command in ([*SWEEP, "--overwrite"], ["report", "grid"]):
                self.refused(command, "sweep.json", "not a list of a sweep's runs")
            self.assertEqual(snapshot("grid"), {"sweep.json": content.encode()})

    def test_a_report_has_its_table_and_plays_the_best_of_each_setting_first(self):
        table = self.result(*GRID[:-4], "--seeds", 5, "--iterations", 2)
        played = self.result("report", "grid", "--episodes", 8)["runs"]
        turns = zip(*(row["runs"] for row in table["settings"]), strict=True)
        self.assertEqual([run["name"] for run in played], [*sum(turns, ())][:8])
        page = Path("report.html").read_text()
        data = json.loads(page.split('id="data">')[1].split("</script>")[0])
        self.assertEqual(data["sweeps"][0]["settings"], table["settings"])


class Sharing(Case):
    def test_devices_share_the_runs(self):
        expected = digests(self.result(*GRID, *TWIN))
        devices = len(self.result("devices", env=TWO_DEVICES)["devices"])
        chosen = ["--device", "0,1" if devices > 1 else "0"]
        shared = self.result(*GRID, "--overwrite", *chosen, env=TWO_DEVICES)
        self.assertEqual(digests(shared), expected)

    def test_ever_wider_launches_run_beside_narrower_ones(self):
        # Left to itself, PoCL 3.1 aborts on this.
        sizes = ",".join(map(str, range(100, 4400, 70)))
        crowded = ["--lanes", 1, "--threads", 8, "--at-once", 8, "--iterations", 2]
        runs = self.result(*SWEEP, "--vary", f"learner.population={sizes}", *crowded)["runs"]
        self.assertEqual({run["state"] for run in runs}, {"finished"})

    @unittest.skipUnless(HAS_MPI, "it needs Open MPI")
    def test_ranks_share_the_runs(self):
        expected = digests(self.result(*GRID, *TWIN))
        ranks = [*MPIRUN, "-x", "ASAN_OPTIONS=detect_leaks=0", "-n", 4]  # Open MPI leaks
        out = self.shell(*ranks, STAMPEDE, *GRID, *TWIN, "--overwrite", "--json")
        self.assertEqual(digests(json.loads(out)), expected)


if __name__ == "__main__":
    unittest.main()
