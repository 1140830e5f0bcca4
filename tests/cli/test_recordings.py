"""`record`, `compare` and `fit`: what they find, what they cannot, and their errors."""

import shutil
import unittest
from pathlib import Path
from xml.etree import ElementTree

from recordings import add_noise, read_rows, write_rows
from support import ROOT, TWIN, Case, full_only, sets

SLED = (ROOT / "tests/tasks/sled.c").read_text()
RANGES = {"at_m": 60, "speed_mps": 16, "flag_m": 80}
TRUTH = {"drag": 0.15, "push_n": 90, "rope": 0.3}
PILOT = "do: {push: 'max(-1, min(1, flag_m / 4 - speed_mps / 3))'}\n"


def settings(values):
    return sets(*(f"parameters.{name}={value}" for name, value in values.items()))


class SledCase(Case):
    def setUp(self):
        super().setUp()
        Path("sled.c").write_text(SLED)
        Path("restored.c").write_text("#define RESTORES\n" + SLED)
        Path("pilot.yaml").write_text(PILOT)
        for name in ("sled", "restored"):
            Path(f"{name}.yaml").write_text(f"task: {name}.c\nlearner: es\n")
        self.record("play.csv")

    def record(self, path, *more, values=TRUTH):
        world = ["--config", "sled.yaml", *settings(values)]
        return self.result("record", "pilot.yaml", *world, "-o", path, *more, *TWIN)

    def compare(self, config, *more, status=0):
        return self.result("compare", config, *more, *TWIN, status=status)

    def fit(self, config, *more, free=TRUTH, status=0):
        return self.result("fit", config, *more, "--free", ",".join(free), *TWIN, status=status)

    def assert_found(self, fit, truth=TRUTH, share=0.001):
        for name, value in truth.items():
            self.assertAlmostEqual(fit["parameters"][name], value, delta=share * value)
            low, high = fit["ranges"][name]
            self.assertTrue(low <= value <= high, (name, low, high))


class Record(SledCase):
    def test_it_writes_evals_episodes_on_any_backend(self):
        rows = read_rows("play.csv")
        self.assertEqual(list(rows[0]), ["episode", "tick", "seat", *RANGES, "push", "tick_s"])
        self.assertEqual(len(rows), 20 * 60 * 2)
        world = ["pilot.yaml", "--config", "sled.yaml", *settings(TRUTH), "--episodes", 20]
        # A tick's reward is the next tick's distance, so the last one is not in the file.
        shorter = self.result("eval", *world, *sets("max_ticks=59"), *TWIN)["mean_return"]
        distance = sum(abs(float(row["flag_m"])) for row in rows if row["tick"] != "0")
        self.assertAlmostEqual(-distance / 40, shorter, places=2)
        self.call("record", *world, "-o", "device.csv")
        self.assertEqual(Path("device.csv").read_bytes(), Path("play.csv").read_bytes())

    def test_it_replaces_only_a_recording_and_only_when_told(self):
        command = ["record", "pilot.yaml", "--config", "sled.yaml", *TWIN]
        self.refused([*command, "-o", "play.csv"], "play.csv", "--overwrite")
        self.refused(command, "-o FILE.csv")
        Path("scores.csv").write_text("name,score\n")
        self.refused([*command, "-o", "scores.csv", "--overwrite"], "not a recording")
        self.assertEqual(self.record("play.csv", "--overwrite", "--episodes", 1)["rows"], 120)
        self.assertEqual(list(Path().glob(".*")), [])


class Compare(SledCase):
    def test_the_true_task_matches_even_through_noise(self):
        found = self.compare("sled.yaml", "play.csv", *settings(TRUTH))
        self.assertEqual((found["matches"], found["compared_rows"]), (True, 2400))
        self.assertEqual(set(found["senses"]["at_m"]["mean_error"].values()), {0})
        for config in ("sled.yaml", "restored.yaml"):
            found = self.compare(
                config, add_noise("play.csv", "noisy.csv", RANGES, 1), *settings(TRUTH)
            )
            self.assertAlmostEqual(found["senses"]["at_m"]["noise"], 0.6, delta=0.1)

    def test_a_wrong_equation_fails_and_names_the_first_sense(self):
        wrong = settings({**TRUTH, "is_icy": True, "drag": 0.4})
        for config, start in (("sled.yaml", "reset"), ("restored.yaml", "restore")):
            found = self.compare(config, "play.csv", *wrong, "-o", "drift.svg", status=2)
            self.assertEqual((found["first_sense"], found["start"]), ("speed_mps", start))
        first = found["senses"]["speed_mps"]["first"]
        row = read_rows("play.csv")[first["line"] - 2]
        for column in ("episode", "tick", "seat"):
            self.assertEqual(int(row[column]), first[column])
        errors = found["senses"]["at_m"]["mean_error"]
        self.assertTrue(errors["0"] == 0 < errors["1"] < errors["4"] < errors["16"], errors)
        said = self.call("compare", "restored.yaml", "play.csv", *wrong, *TWIN, status=2)[1]
        self.assertIn(f"play.csv:{first['line']}:", said)
        self.assertIn("The first sense to drift is 'speed_mps'", said)
        words = "".join(ElementTree.parse("drift.svg").getroot().itertext())
        self.assertRegex(words, r"(?s)first in speed_mps.*speed_mps.*at_m.*flag_m")
        self.assertNotRegex(Path("drift.svg").read_text(), r"nan|inf")
        self.compare("restored.yaml", "play.csv", *wrong, "--tolerance", 0.9)

    def test_another_world_needs_stampede_restore(self):
        self.record("game.csv", "--seed", 7)
        command = ["compare", "sled.yaml", "game.csv", *settings(TRUTH), *TWIN]
        self.assertRegex(
            self.call(*command, status=2)[1], r"(?s)game.csv:2:.*'flag_m'.*void stampede_restore"
        )
        self.call(*command, "--seed", 7)
        self.call(*command, "--senses", "at_m,speed*")
        self.assertTrue(self.compare("restored.yaml", "game.csv", *settings(TRUTH))["matches"])

    def test_a_recording_may_have_drawn_from_the_configs_ranges(self):
        ranged = {**TRUTH, "drag": [0, 2]}
        self.record("drawn.csv", values=ranged)
        self.assertEqual(
            self.compare("sled.yaml", "drawn.csv", *settings(ranged))["compared_rows"], 2400
        )

    def test_an_opponent_plays_a_seat_that_is_not_recorded(self):
        write_rows("own.csv", [row for row in read_rows("play.csv") if row["seat"] == "0"])
        self.compare("sled.yaml", "own.csv", *settings(TRUTH), *sets("opponents=pilot.yaml"))
        self.compare("sled.yaml", "own.csv", *settings(TRUTH), status=2)

    def test_bad_options_are_named(self):
        Path("art.svg").write_text("<svg/>")
        for more, *words in [
            (["-o", "art.svg"], "art.svg", "not a plot"),
            (["-o", "plot.png"], ".svg"),
            (["--senses", "sped_mps"], "--senses", "speed_mps"),
            (["--tolerance", "2"], "--tolerance"),
            (["./play.csv"], "listed twice"),
        ]:
            self.refused(["compare", "sled.yaml", "play.csv", *more, *TWIN], *words)


class Fit(SledCase):
    def test_it_writes_a_config_that_matches_and_trains(self):
        Path("out").mkdir()
        self.assert_found(self.fit("sled.yaml", "play.csv", "-o", "out/fitted.yaml"))
        self.assertTrue(self.compare("out/fitted.yaml", "play.csv")["matches"])
        self.assertRegex(Path("out/fitted.yaml").read_text(), r"drag: \[0\.149\d+, 0\.150\d+\]")
        self.call("train", "out/fitted.yaml", "--iterations", 1, *sets("learner=ga"), *TWIN)
        self.fit("sled.yaml", "play.csv", "-o", "out/fitted.yaml")
        self.refused(["fit", "sled.yaml", "play.csv", "--free=drag", "-o", "sled.yaml"], "by hand")

    def test_with_noise_the_truth_lies_in_ranges_that_narrow_with_more_play(self):
        self.record("game.csv", "--seed", 7)
        for config, source in (("sled.yaml", "play.csv"), ("restored.yaml", "game.csv")):
            for seed in range(3):
                fit = self.fit(config, add_noise(source, "noisy.csv", RANGES, seed))
                self.assert_found(fit, share=0.2)
        few = self.fit(config, write_rows("few.csv", read_rows("noisy.csv")[:360]))["ranges"][
            "rope"
        ]
        self.assertGreater(
            few[1] - few[0], 1.5 * (fit["ranges"]["rope"][1] - fit["ranges"]["rope"][0])
        )

    def test_it_says_what_the_recording_cannot_settle(self):
        self.record("gusty.csv", values={**TRUTH, "gust_ticks": 8})
        free = [*TRUTH, "mass_kg", "top_mps", "gust_ticks"]
        fit = self.fit("sled.yaml", "gusty.csv", "-o", "fitted.yaml", free=free)
        self.assertEqual(fit["unsettled"], ["push_n", "mass_kg", "top_mps"])
        self.assert_found(fit, {**TRUTH, "mass_kg": 20, "gust_ticks": 8})
        fastest = max(abs(float(row["speed_mps"])) for row in read_rows("gusty.csv"))
        low, high = fit["ranges"]["top_mps"]
        self.assertTrue(0.5 * fastest < low <= fastest and high == 50, (low, fastest))
        self.assertIn("together with mass_kg", Path("fitted.yaml").read_text())

    def test_no_values_fit_a_wrong_equation(self):
        self.record("icy.csv", values={**TRUTH, "is_icy": True, "drag": 0.8})
        command = ["fit", "sled.yaml", "icy.csv", "--free", ",".join(TRUTH), "-o", "fitted.yaml"]
        self.assertRegex(
            self.call(*command, *TWIN, status=2)[1], "no values fit.*icy.csv:.*equation"
        )
        self.assertFalse(Path("fitted.yaml").exists())

    def test_without_stampede_restore_it_uses_what_it_can(self):
        self.record("game.csv", "--seed", 7)
        command = ["fit", "sled.yaml", "game.csv", "--free", ",".join(TRUTH), *TWIN]
        self.assertRegex(self.call(*command)[1], "left out.*flag_m.*stampede_restore")
        self.assert_found(self.fit("sled.yaml", "game.csv"))
        # The game's episodes start in mid-run, where only the members' names tell the state.
        write_rows("late.csv", [row for row in read_rows("play.csv") if int(row["tick"]) >= 20])
        fit = self.fit("sled.yaml", "late.csv", "--senses", "at_m,speed_mps")
        self.assertEqual(fit["comparison"]["start"], "names")
        self.assert_found(fit)

    def test_the_same_bits_on_every_backend_and_from_several_files(self):
        rows = read_rows(add_noise("play.csv", "noisy.csv", RANGES, 1))
        command = ["fit", "restored.yaml", "--free", ",".join(TRUTH), "--seed", 7]
        wanted = self.result(*command, "noisy.csv", *TWIN, "--threads", 1)
        self.assertEqual(wanted["comparison"]["start"], "restore")
        self.assertEqual(self.result(*command, "noisy.csv", *TWIN, "--threads", 3), wanted)
        self.assertEqual(self.result(*command, "noisy.csv"), wanted)
        parts = write_rows("a.csv", rows[:600]), write_rows("b.csv", rows[:599:-1])
        self.assertEqual(self.result(*command, *parts, *TWIN)["ranges"], wanted["ranges"])

    def test_bad_names_are_refused(self):
        for free, *words in [
            ("darg", "'darg'", "drag"),
            ("is_icy", "not a number"),
            ("drag,drag", "twice"),
            (",", "--free"),
        ]:
            self.refused(["fit", "sled.yaml", "play.csv", "--free", free, *TWIN], *words)


class Unstable(Case):
    @full_only
    def test_a_balanced_pole_is_fitted_from_its_resets(self):
        source = (ROOT / "configs/cartpole.c").read_text()
        source = source.replace(
            "#define GRAVITY_MPS2 9.8f", "#define GRAVITY_MPS2 episode->parameters->g"
        )
        source = source.replace(
            "#define HALF_POLE_M 0.5f", "#define HALF_POLE_M episode->parameters->pole"
        )
        declared = "STAMPEDE_PARAMETER(g, 9.8f, 0, 100); STAMPEDE_PARAMETER(pole, 0.5f, 0.01f, 10);"
        senses = "struct stampede_senses {"
        Path("cartpole.c").write_text(
            source.replace(senses, f"struct stampede_parameters {{{declared}}};\n{senses}")
        )
        shutil.copy(ROOT / "configs/cartpole-es.yaml", "pole.yaml")
        Path("pilot.yaml").write_text(
            "do: {force_n: '1000 * (angle_rad + spin_radps / 3 + speed_mps / 10)'}"
        )
        truth = {"g": 7.3, "pole": 0.62}
        self.call(
            "record",
            "pilot.yaml",
            "--config",
            "pole.yaml",
            *settings(truth),
            "-o",
            "play.csv",
            *TWIN,
        )
        self.assertGreater(len(read_rows("play.csv")), 20 * 400)
        fit = self.result(
            "fit", "pole.yaml", "play.csv", "--free=g,pole", "-o", "fitted.yaml", *TWIN
        )
        for name, value in truth.items():
            self.assertAlmostEqual(fit["parameters"][name], value, delta=value / 1000)
        self.call("compare", "fitted.yaml", "play.csv", *TWIN)
        self.call("compare", "pole.yaml", "play.csv", *TWIN, status=2)


if __name__ == "__main__":
    unittest.main()
