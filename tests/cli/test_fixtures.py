"""What earlier releases wrote still opens, acts and resumes, and what a later one writes is refused
by name. tests/store/test_fixtures.c does the same for the runtime."""

import json
import re
import shutil
import struct
import sys
import unittest
import zlib
from pathlib import Path

import h5py
from support import ROOT, Case, metrics, sets

FIXTURES = ROOT / "tests/fixtures"
sys.path.append(str(FIXTURES))
import make  # noqa: E402

VERSIONS = sorted(FIXTURES.glob("v*/"), key=lambda folder: int(folder.name[1:]))
NEWEST = len(VERSIONS)


def make_newer(path):
    data = bytearray(Path(path).read_bytes())
    struct.pack_into("<I", data, 12, NEWEST + 1)
    struct.pack_into("<I", data, 8, zlib.crc32(data[12:]))
    Path(path).write_bytes(data)


class Fixtures(Case):
    def copies(self, holding=None):
        for version in [path.parent for path in holding] if holding else VERSIONS:
            copy = shutil.copytree(version, Path(version.name).resolve())
            yield copy, json.loads((copy / "expected.json").read_text())

    def test_every_kind_and_the_present_version_have_fixtures(self):
        self.call("export", VERSIONS[-1] / "mlp-ga", "-o", "now.h5")
        self.assertEqual(self.result("inspect", "now.h5")["format_version"], NEWEST)
        page = self.call("help", "config")[0]
        shown = [self.result("inspect", file) for file in FIXTURES.glob("v*/*/checkpoint.h5")]
        for part in ("controller", "learner"):
            kinds = re.findall(rf"^## `{part}`, kind `(\w+)`", page, re.M)
            self.assertEqual({file[part] for file in shown}, set(kinds))
        tasks = re.findall(r"`(\w+)`", re.search(r"^\| `task` \| (.*?) \|", page, re.M)[1])
        self.assertEqual({file["task"] for file in shown if "task_digest" not in file}, set(tasks))

    def test_each_run_opens_whole_acts_as_it_did_and_resumes(self):
        for version, expected in self.copies():
            for config in make.configs(version):
                with self.subTest(version=version.name, run=config.stem):
                    run, wanted = version / config.stem, expected[config.stem]
                    self.assertEqual(make.judge(run), wanted["stored"])
                    self.assert_keeps_all(run / "best.h5")
                    rows = metrics(run)
                    at_once = shutil.copytree(run, f"{run}-at-once")
                    make.train(run / "config.yaml", run, make.END - 1, "--resume")
                    resumed = make.train(config, run, make.END, "--resume")
                    # It goes on under today's learner, which in these two has been corrected.
                    if (version.name, config.stem) in (
                        ("v1", "vector-es"),
                        ("v1", "behaviour-cma"),
                    ):
                        wanted["resumed"] = make.train(config, at_once, make.END, "--resume")[
                            "digest"
                        ]
                    self.assertEqual(resumed["digest"], wanted["resumed"])
                    self.assertEqual(len(metrics(run)), make.END)
                    for old, new in zip(rows, metrics(run)):
                        self.assertLessEqual(old.items(), new.items())

    def assert_keeps_all(self, controller):
        """An export goes through the trainer's own reading of every dataset."""
        self.call("export", controller, "-o", "again.h5")
        with h5py.File(controller) as old, h5py.File("again.h5") as new:
            names = []
            old.visit(names.append)
            self.assertEqual([name for name in names if name not in new], [])
            for name in old["controller/answers"]:
                answers = (file["controller/answers"][name][()].tobytes() for file in (old, new))
                self.assertEqual(*answers)

    def test_an_experience_file_is_recalled_and_a_play_folder_is_bred_on(self):
        for version, expected in self.copies(FIXTURES.glob("v*/play")):
            forgetful = make.train(version / "inputs/mlp-ga.yaml", version / "forgetful", 1)
            self.assertNotEqual(forgetful["digest"], expected["experience"])
            self.assertEqual(make.recall(version), expected["experience"])
            self.assertEqual(make.breed(version), expected["play"])
            self.assertEqual(expected["play"]["generation"], 3)

    def test_a_newer_version_is_refused_by_name_and_left_alone(self):
        train = ["train", "inputs/mlp-ga.yaml", "--backend", "c"]
        best = "mlp-ga/best.h5"
        for name, *commands in (
            (
                "mlp-ga/checkpoint.h5",
                [*train, "--out", "mlp-ga", "--resume"],
                ["inspect", "mlp-ga"],
            ),
            (
                best,
                ["eval", "mlp-ga"],
                ["export", best, "-o", "out.h"],
                ["export", best, "-o", "out.h5", "--reseal"],
                ["report", "mlp-ga"],
                [*train, "--from", best],
                [*train, *sets(f"opponents={best}")],
            ),
            ("experience.h5", [*train, *sets("learner.experience=experience.h5")]),
            ("play/shipped.h5", ["breed", "play", *make.BREED]),
            ("play/generation.h5", ["breed", "play", *make.BREED]),
        ):
            shutil.copytree(VERSIONS[0], ".", dirs_exist_ok=True)
            if name == best:
                with h5py.File(name, "r+") as file:
                    file.attrs.modify("format_version", NEWEST + 1)
            make_newer(name)
            before = Path(name).read_bytes()
            for command in commands:
                with self.subTest(command=command):
                    words = f"{name}: it has format version {NEWEST + 1}"
                    self.refused(command, words, f"reads up to {NEWEST}")
                    self.assertEqual(Path(name).read_bytes(), before)


if __name__ == "__main__":
    unittest.main()
