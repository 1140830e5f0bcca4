"""`stampede report` as a command: its figures, its baselines, and what it refuses."""

import json
import re
import shutil
import signal
import unittest
from pathlib import Path

from support import ROOT, TWIN, Case, sets, wait_for

SLIDE = ROOT / "tests/tasks/slide.yaml"
FIGURES = ["success_rate", "success_ci95", "mean_return", "digest"]
STILL = """Engine:
InputVariable: left_m
  range: -2 2
  term: anywhere Rectangle -2 2
OutputVariable: push
  range: -1 1
  defuzzifier: WeightedAverage
  term: none Constant 0
RuleBlock:
  rule: if left_m is anywhere then push is none
"""


def page_data(path="report.html"):
    return json.loads(re.search('id="data">(.*?)</script>', Path(path).read_text())[1])


class Report(Case):
    def test_a_run_in_training_has_the_figures_of_eval(self):
        Path("still.fll").write_text(STILL)
        endless = ["--iterations", 10**8, "--checkpoint-every", 10**8, "--threads", 1]
        trainer = self.start("train", SLIDE, "--out", "run", *endless, *TWIN)
        wait_for(
            lambda: Path("run/best.h5").exists() and Path("run/metrics.csv").stat().st_size > 999
        )
        # Held still, to spare the processor, but with its lock and whatever it had half written.
        trainer.send_signal(signal.SIGSTOP)
        with open("run/metrics.csv", "a") as file:
            file.write("999999,12")
        Path("new").mkdir()
        options = ["--episodes", 50, "--seed", 3, *sets("parameters.stride_m=0.05"), *TWIN]
        Path("report.html").touch()  # a pattern such as * takes in the last report too
        runs = ["new", "run", "run/", "report.html"]
        out, err = self.call("report", *runs, "--baseline", "still.fll", "--json", *options)
        self.assertIn("new holds no best.h5 yet", err)
        (run,) = json.loads(out)["runs"]
        for got, judged in (run, ["run"]), (run["baseline"], ["still.fll", "--config", SLIDE]):
            wanted = self.result("eval", *judged, *options)
            self.assertEqual([got[key] for key in FIGURES], [wanted[key] for key in FIGURES])
        best, typical, worst, beside = run["replays"].values()
        self.assertGreater(best["return"], typical["return"])
        self.assertGreater(typical["return"], worst["return"])
        self.assertEqual(beside["episode"], typical["episode"])

        page = Path("report.html").read_text()
        self.assertIn("curves", page_data()["runs"][0])
        self.assertLess(len(page), 100_000)
        self.assertNotIn(str(ROOT), page)
        self.assertEqual(re.findall(r"\w+://[^\"]*", page), ["http://www.w3.org/2000/svg"])
        self.check_refusals()

    def test_it_follows_a_run_until_the_training_ends(self):
        def iterations():
            return json.dumps(page_data()["runs"][0]["curves"]["iteration"])

        options = ["--episodes", 50, *TWIN]
        follower = self.start("report", "run", "--follow", *options)
        self.assertIn("run is not there yet", follower.stderr.readline())
        endless = ["--iterations", 10**8, "--threads", 1, *TWIN]
        trainer = self.start("train", SLIDE, "--out", "run", *endless)
        wait_for(Path("run/best.h5").exists)
        trainer.send_signal(signal.SIGSTOP)  # to spare the processor
        wait_for(Path("report.html").exists)
        self.assertIn("followed_at", page_data())
        first, size = iterations(), Path("run/metrics.csv").stat().st_size
        trainer.send_signal(signal.SIGCONT)
        wait_for(lambda: Path("run/metrics.csv").stat().st_size > size + 999)
        trainer.send_signal(signal.SIGSTOP)
        wait_for(lambda: iterations() != first)
        self.assertIn("followed_at", page_data())

        trainer.send_signal(signal.SIGINT)
        trainer.send_signal(signal.SIGCONT)
        self.assertEqual((trainer.wait(), follower.wait()), (130, 0))
        err = self.call("report", "run", "--follow", "-o", "after.html", *options)[1]
        self.assertIn("nothing to follow", err)
        self.assertNotIn("followed_at", page_data())
        self.assertEqual(page_data(), page_data("after.html"))

    def check_refusals(self):
        before = Path("report.html").read_bytes()
        Path("index.html").write_text("<p>mine</p>")
        for arguments, *words in [
            ([], "needs a DIR"),
            (["new"], "new: this folder holds no best.h5"),
            (["report.html"], "there is no run"),
            (["run", "missing"], "missing"),
            (["still.fll"], "--config"),
            (["run"] * 65, "at most 64 runs"),
            (["run", "-o", "run/best.h5"], "ends in .html"),
            (["run", "-o", "index.html"], "is not a report"),
            (["run", "-o", "nowhere/a.html"], "there is no folder nowhere"),
            (["run", "--baseline", "missing.h5"], "--baseline: missing.h5"),
            (["run", "--baseline", ROOT / "configs/pacesetter.fll"], "--baseline", "sense"),
        ]:
            with self.subTest(arguments):
                self.refused(["report", *arguments], *words)
        shutil.copytree("run", "copy")
        rows = Path("run/metrics.csv").read_text().splitlines()
        Path("copy/metrics.csv").write_text("\n".join([rows[0], "x" + rows[1], rows[2]]))
        self.refused(["report", "copy"], "metrics.csv:2")
        self.assertEqual(Path("index.html").read_text(), "<p>mine</p>")
        self.assertEqual(Path("report.html").read_bytes(), before)


if __name__ == "__main__":
    unittest.main()
