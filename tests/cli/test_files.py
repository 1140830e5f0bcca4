"""The .h5 files as other programs see them, and as they come back from those programs."""

import shutil
import struct
import subprocess
import unittest
import zlib
from pathlib import Path

import h5py
import numpy as np
from support import (
    FUZZY,
    HERD,
    PACESETTER,
    ROOT,
    RUNNER,
    SMALL,
    TwinCase,
    full_only,
    metrics,
    sets,
    snapshot,
)


class Files(TwinCase):
    def setUp(self):
        super().setUp()
        self.call("train", RUNNER, *SMALL, "--iterations", 5, "--out", "run")

    def judge(self, controller, *more):
        return self.result("eval", controller, "--episodes", 500, *more)

    def edited(self, edit):
        """Gives the arguments that reseal a copy of best.h5 after `edit` has changed it."""
        shutil.copy("run/best.h5", "edited.h5")
        with h5py.File("edited.h5", "r+") as file:
            edit(file)
        return ["export", "edited.h5", "-o", "sealed.h5", "--reseal"]

    def test_h5dump_and_h5py_read_both_files(self):
        self.assertEqual(
            set(snapshot("run")), {"best.h5", "checkpoint.h5", "config.yaml", "metrics.csv"}
        )
        for name in ("run/best.h5", "run/checkpoint.h5"):
            dump = subprocess.run(["h5dump", name], check=True, capture_output=True, text=True)
            self.assertIn('DATASET "weights"', dump.stdout)
            self.assertEqual(dump.stderr, "")
            with h5py.File(name) as file:
                self.assertEqual(file.attrs["format_version"], 1)
                self.assertEqual(file["controller/kind"].asstr()[()], "mlp")
                self.assertEqual(file["controller/layer_0/weights"].shape, (6, 16))
                self.assertEqual(list(file["controller/actions/choices_0"]), [-2, -1, 0, 1, 2])
        with h5py.File("run/checkpoint.h5") as file:
            self.assertEqual(file["learner/population"].shape, (150, 197))
            self.assertEqual(file["learner/fitness"][:].max(), file["history/best_return"][-1])
            for column in metrics("run")[0]:
                written = [float(row[column] or "nan") for row in metrics("run")]
                np.testing.assert_allclose(file["history"][column], written, rtol=1e-6)

    def test_the_seal_is_as_documented(self):
        data = Path("run/checkpoint.h5").read_bytes()
        magic, checksum, version, size, count = struct.unpack_from("<8sIIQQ", data)
        self.assertEqual((magic, version, size), (b"STAMPEDE", 1, len(data)))
        self.assertEqual(checksum, zlib.crc32(data[12:]))
        with h5py.File("run/checkpoint.h5") as file:
            names = []
            file.visititems(
                lambda name, item: names.append(name) if hasattr(item, "dtype") else None
            )
            self.assertEqual(count, len(names))
            for index in range(count):
                name, kind, _, rows, columns, at = struct.unpack_from(
                    "<96sIIQQQ", data, 32 + 128 * index
                )
                stored = data[at : at + rows * columns * (1, 4, 8, 8)[kind]]
                self.assertEqual(stored, file[name.rstrip(b"\0")][()].tobytes())

    def test_a_controller_needs_no_other_file_and_names_none(self):
        self.call("export", "run", "-o", "alone.h5")
        self.assertEqual(Path("alone.h5").read_bytes(), snapshot("run")["best.h5"])
        self.assertNotIn(str(ROOT).encode(), Path("alone.h5").read_bytes())
        wanted = self.judge("run", "--config", RUNNER)
        shutil.rmtree("run")
        self.assertEqual(self.judge("alone.h5"), wanted)
        self.assertNotEqual(self.judge("alone.h5", "--seed", 2)["digest"], wanted["digest"])

    def test_a_rule_base_exports_and_can_be_read_again(self):
        self.call("export", PACESETTER, "-o", "pace.h5")
        wanted = self.judge(PACESETTER, "--config", RUNNER)
        self.assertEqual(self.judge("pace.h5", "--config", RUNNER), wanted)
        self.refused(["eval", "pace.h5"], "--config")
        self.call("export", PACESETTER, "-o", "pace.h5", "--config", RUNNER)
        self.assertEqual(self.judge("pace.h5"), wanted)

        self.call("train", FUZZY, *SMALL, "--iterations", 5, "--out", "fuzzy")
        Path("evolved.fll").write_text(self.result("inspect", "fuzzy")["description"])
        self.assertEqual(self.judge("evolved.fll", "--config", FUZZY), self.judge("fuzzy"))

    @full_only
    def test_a_trained_controller_can_be_an_opponent(self):
        self.call("train", RUNNER, "--iterations", 30, "--out", "strong")
        seated = ["--config", RUNNER, *sets(f"opponents=[strong, {PACESETTER}]", "learner_seats=1")]
        judged = self.judge(PACESETTER, *seated)
        self.assertEqual(self.judge(PACESETTER, *seated, "--backend", "c"), judged)
        self.assertLess(judged["success_rate"], 0.2)

    def test_a_users_task_stays_out_of_the_file(self):
        self.call("train", HERD, "--out", "herd")
        self.assertNotIn(b"stampede_step", snapshot("herd")["best.h5"])
        self.refused(["eval", "herd/best.h5"], "herd.c", "--config")
        self.assertEqual(self.judge("herd"), self.judge("herd/best.h5", "--config", HERD))
        self.refused(["eval", "run", "--config", HERD], "no sense 'distance_left_m'")

    def test_a_run_is_judged_in_the_world_that_it_stored(self):
        tasks = self.copy_tasks()
        self.call("train", tasks / "herd.yaml", "--out", "rival")
        self.call("train", tasks / "herd.yaml", "--out", "herd", *sets("opponents=rival"))
        wanted = self.judge("herd")
        shutil.rmtree("rival")
        (tasks / "herd.csv").write_text("9\n")
        self.assertEqual(self.judge("herd"), wanted)
        (tasks / "herd.c").unlink()
        self.refused(["eval", "herd"], "config.yaml:2:", "--config")

    def test_an_opponent_with_no_seat_is_noted_and_kept(self):
        alone = sets("seats=1")
        _, err = self.call("train", RUNNER, *SMALL, *alone, "--iterations", 1, "--out", "alone")
        self.assertIn("no seat is left for 1 of the 1 opponents", err)
        wanted = self.judge("alone", "--config", RUNNER)
        self.assertEqual(self.judge("alone", *sets("seats=3")), wanted)
        self.assertIn("changes nothing here", self.call("eval", "alone", *sets("seed=5"))[1])

    def test_a_file_cannot_name_code_to_run(self):
        def edit(file):
            del file["scenario/config"]
            file["scenario/config"] = f"task: {HERD.with_suffix('.c')}"

        self.refused(self.edited(edit), "only a config file may name other files")

    def test_an_edited_or_repacked_file_is_sealed_again(self):
        def edit(file):
            del file["controller/layer_1/bias"]
            file["controller/layer_1/bias"] = np.array([0, 0, 0, 1e6, 0])  # always push

        reseal = self.edited(edit)
        self.refused(["eval", "edited.h5"], "--reseal")
        self.call(*reseal)
        self.assertAlmostEqual(self.judge("sealed.h5")["metrics"]["finished"], 0.279, delta=0.06)

        subprocess.run(["h5repack", "-f", "GZIP=5", "run/best.h5", "packed.h5"], check=True)
        self.refused(["inspect", "packed.h5"], "--reseal")
        self.call("export", "packed.h5", "-o", "packed.h5", "--reseal")
        self.assertEqual(self.judge("packed.h5"), self.judge("run"))

    def test_resealing_checks_the_file(self):
        name = "controller/layer_1/bias"
        np.zeros(5, "f4").tofile("outside.bin")

        def replace(make):
            def edit(file):
                del file[name]
                make(file)

            return edit

        cases = [
            (replace(lambda f: f.create_dataset(name, data=np.zeros(4))), "wrong shape"),
            (replace(lambda f: f.create_dataset(name, data=np.full(5, np.nan))), "NaN"),
            (
                replace(lambda f: f.create_dataset(name, (5,), "f4", external="outside.bin")),
                "another file",
            ),
            (
                replace(lambda f: f.update({name: h5py.ExternalLink("run/best.h5", name)})),
                "is a link",
            ),
            (lambda f: f.attrs.modify("format_version", 99), "newer"),
        ]
        for edit, words in cases:
            self.refused(self.edited(edit), "edited.h5", words)
        self.assertFalse(Path("sealed.h5").exists())


if __name__ == "__main__":
    unittest.main()
