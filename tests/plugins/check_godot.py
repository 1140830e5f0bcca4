"""The add-on in headless Godot, for `.ci/run godot`. With --bench, it times an exported game."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from samples import train_masked, train_samples, trainers_rows
from support import ROOT, TWIN, Case

CHARACTERS = 11  # as in checks.gd
DECISIONS = 300


class GodotCase(Case):
    """Its tests share one scratch folder."""

    @classmethod
    def setUpClass(cls):
        case = cls()
        Case.setUp(case)
        cls.addClassCleanup(case.doCleanups)
        cls.editor = case.shell(ROOT / "tests/plugins/install-godot").strip()
        cls.home = {"HOME": os.getcwd(), "GODOT_SILENCE_ROOT_WARNING": "1"}
        cls.home["MALLOC_PERTURB_"] = "165"  # memory that is freed or not yet set holds rubbish
        case.prepare()

    def setUp(self):
        pass

    def copy_project(self, source):
        """Makes the folder `project`, with the add-on."""
        shutil.copytree(source, "project", ignore=shutil.ignore_patterns(".godot", "*.h5"))
        build = [ROOT / "host/plugins/godot/build", "project", "-DSTAMPEDE_WERROR=ON"]
        self.shell(*build, env={**os.environ, "GODOT": self.editor})
        # Without this, a headless editor that has just found an extension crashes as it exits.
        Path("project/.godot").mkdir()
        Path("project/.godot/extension_list.cfg").write_text(
            "res://addons/stampede/stampede.gdextension\n"
        )

    def godot(self, *command, errors=0):
        """Gives its lines of the form `name: value`, and its errors, which must be so many."""
        command = [str(word) for word in (command[0], "--headless", *command[1:])]
        done = subprocess.run(command, capture_output=True, text=True, env=self.home, timeout=300)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        said = re.findall(r"^\S*(?:SCRIPT )?(?:ERROR|WARNING):.*", done.stderr, re.M)
        self.assertEqual(len(said), errors, done.stderr)
        return dict(re.findall(r"^([\w ]+): (.*)", done.stdout, re.M)), "".join(said)


class AddOn(GodotCase):
    def prepare(self):
        self.copy_project(ROOT / "tests/plugins/godot")
        self.__class__.names = [name for name, _ in train_samples(self) + train_masked(self)]
        self.__class__.wanted = {}
        for name in self.names:
            self.call("export", name, "-o", f"project/{name}.h5")
            senses, self.wanted[name] = trainers_rows(self, name, DECISIONS)
            Path(f"rows/{name}").mkdir(parents=True)
            for sense, values in senses.items():
                values.tofile(f"rows/{name}/{sense}.sense")
        self.wanted["masked"]["tip"] = np.full(DECISIONS, 0.5, "f")  # it is left at rest
        Path("template").symlink_to(f"{self.editor}-template-release")
        Path("game").mkdir()
        self.godot(self.editor, "--path", "project", "--export-release", "Linux", "../game/checks")

    def play(self, *words, errors=0):
        return self.godot("game/checks", "--", *words, errors=errors)

    def assert_the_trainers_actions(self):
        for name in self.names:
            files = list(Path("rows", name).glob("*.action"))
            self.assertEqual({path.stem for path in files}, set(self.wanted[name]), name)
            for path in files:
                got = np.fromfile(path, "f").reshape(DECISIONS, CHARACTERS)
                path.unlink()
                for late in range(CHARACTERS):
                    wanted = self.wanted[name][path.stem][: DECISIONS - late]
                    self.assertEqual(got[late:, late].tobytes(), wanted.tobytes(), (path, late))

    def test_an_exported_game_gives_the_trainers_actions(self):
        self.assertTrue(Path("game/libstampede_godot.so").exists())
        self.play("act", Path("rows").resolve())
        self.assert_the_trainers_actions()

    def test_the_editor_gives_them_too_and_reloads_a_file_that_changes(self):
        self.addCleanup(shutil.copy, "mindful/best.h5", "project/mindful.h5")
        said, _ = self.godot(self.editor, "--editor", "--path", "project", "--", "../rows")
        self.assert_the_trainers_actions()
        self.assertEqual(
            [said["type"], said["before"], said["after"]], ["StampedeController", "mlp", "fuzzy"]
        )

    def test_the_windows_library_needs_only_windows(self):
        library = "project/addons/stampede/stampede_godot.dll"
        tables = self.shell("x86_64-w64-mingw32-objdump", "-p", library)
        self.assertIn("stampede_godot_enter", tables)
        self.assertEqual(re.findall(r"DLL Name: (.*)", tables), ["KERNEL32.dll", "msvcrt.dll"])

    def test_memory_belongs_to_a_character_and_a_file(self):
        facts = ["grown", "copied", "reset", "state", "swapped", "counted"]
        self.assertEqual(self.play("remember")[0], dict.fromkeys(facts, "true"))

    def test_the_interval_holds_at_any_frame_rate(self):
        file = self.result("inspect", "moody")
        wanted = 60 / (file["decision_ticks"] * file["tick_seconds"])
        said, _ = self.play("keep_time", 60)
        for rate in (30, 144):
            self.assertAlmostEqual(int(said[f"at {rate}"]), wanted, delta=1.01)

    def test_a_running_game_reloads_but_not_a_damaged_file(self):
        said, error = self.play("reload", "user://mod.h5", errors=1)
        self.assertEqual(said, {"damaged": "mlp", "mended": "qtable"})
        self.assertIn("user://mod.h5: this is not a sealed Stampede file", error)

    def test_a_mistake_gives_one_error(self):
        whole = Path("project/relu.h5").read_bytes()
        Path("empty.h5").touch()
        Path("short.h5").write_bytes(whole[:-100])
        Path("edited.h5").write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
        for mistake, *words in [
            (Path("empty.h5").resolve(), "empty.h5: the file is cut short"),
            (Path("short.h5").resolve(), "short.h5: the file is cut short"),
            (Path("edited.h5").resolve(), "edited.h5: the file is damaged"),
            ("no controller", "Brain: there is no controller"),
            ("other resource", "must be a StampedeController"),
            ("misspelt sense", "res://mindful.h5: ", "count as 0: speed_mps", "not read: sped."),
            ("new character", "first for character 3"),
            ("misspelt action", "no action 'throttle'", "acceleration_mps2"),
            ("no such character", "no character 3, since character_count is 3"),
            ("short list", "2 values of 'speed_mps', but character_count is 3"),
            ("short memory", "1 values, but a character's memory has 3"),
            ("negative count", "cannot be -1"),
        ]:
            with self.subTest(mistake):
                said, error = self.play("blunder", mistake, errors=1)
                self.assertEqual(said, {"survived": "true"})
                for word in words:
                    self.assertIn(word, error)

    def bench(self):
        self.call("train", ROOT / "configs/chase.yaml", "--iterations", 1, "--out", "chase", *TWIN)
        for name in ["chase", *self.names]:
            print(name, self.play("bench", Path(name, "best.h5").resolve())[0], "ms")


class Example(GodotCase):
    def prepare(self):
        self.copy_project(ROOT / "docs/examples/godot")

    def watch(self, *training):
        """Gives what seven guards do in two minutes."""
        self.call("train", ROOT / "configs/chase.yaml", "--overwrite", *training)
        self.call("export", "runs/chase", "-o", "project/guard.h5")
        script = ["--script", ROOT / "tests/plugins/watch.gd", "--", 1200]
        said, _ = self.godot(self.editor, "--path", "project", "--fixed-fps", 10, *script)
        return int(said["Intruders caught"]), int(said["Guards knocked down"])

    def test_trained_guards_catch_intruders_in_the_example_and_the_guide(self):
        untrained, _ = self.watch("--iterations", 1)
        caught, knocked_down = self.watch("--iterations", 100)
        self.assertGreater(caught, 7 * 4)  # the task asks for two a minute
        self.assertGreater(caught, 3 * untrained)
        self.assertLess(knocked_down, caught / 10)

        page = (ROOT / "docs/guide/godot.md").read_text()
        Path("project/guide.gd").write_text(re.search(r"```gdscript\n(.*?)```", page, re.S)[1])
        script = ["--script", ROOT / "tests/plugins/follow_guide.gd"]
        said, _ = self.godot(self.editor, "--path", "project", "--fixed-fps", 60, *script)
        self.assertLess(float(said["nearest"]), 1.5)  # the task's reach


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], "AddOn.bench"] if sys.argv[1:] == ["--bench"] else None)
