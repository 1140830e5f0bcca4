"""What a game gets: the trainer's very actions, through the runtime, a header or h5py."""

import os
import re
import runpy
import unittest
from pathlib import Path

import h5py
import numpy as np
from samples import RUNNER_TASK, STRICT, build_game, train_samples
from support import (
    DIAL,
    FULL,
    PACESETTER,
    ROOT,
    RUNNER,
    SANITIZED,
    SCOUT,
    TWIN,
    TwinCase,
    full_only,
    sets,
    tier,
)

EPISODES = tier(1000, 10000)


class Games(TwinCase):
    def test_every_kind_gives_the_trainers_digest(self):
        self.call("export", PACESETTER, "--config", RUNNER, "-o", "rival.h5")
        built = None
        for name, task in train_samples(self, of_each=None if FULL or SANITIZED else 1):
            with self.subTest(name=name):
                wanted = self.result("eval", name, "--episodes", EPISODES)["digest"]
                self.call("export", name, "--world", "-o", "world.h")
                self.call("export", name, "-o", "brain.h")
                senses = ",".join(
                    f'"{each["name"]}"' for each in self.result("inspect", name)["senses"]
                )
                play = ["./game", EPISODES, f"{name}/best.h5"] + ["rival.h5"] * (
                    task == RUNNER_TASK
                )
                world = task, Path("world.h").read_text()
                if world != built:
                    build_game(self, task)
                    built = world
                self.assertEqual(self.shell(*play).strip(), wanted)
                # test_behaviour.py has a header in which every kind acts.
                if FULL or SANITIZED:
                    build_game(self, task, "-DFROM_HEADER", f"-DBRAIN_SENSE_NAMES={senses}")
                    built = None
                    self.assertEqual(self.shell(*play).strip(), wanted)

    def test_rays_neighbours_and_ranges_give_the_trainers_digest_in_c99_and_in_cpp(self):
        flock = sets(
            "seats=9",
            "max_ticks=60",
            "parameters={hawk_rest_s: 0, hawk_reach_m: 3, cruise_mps: [8, 12]}",
            "learner={population: 4, episodes: 1}",
        )
        c99, cpp = ["-std=c99", "-pedantic"], ["-x", "c++", "-std=c++17"]
        cases = [
            (SCOUT, [], SCOUT.with_suffix(".c"), [c99, cpp]),
            (ROOT / "configs/flock-ga.yaml", flock, ROOT / "kernels/tasks/flock.c", [c99]),
        ]
        for config, settings, task, languages in tier(cases[:1], cases):
            self.call("train", config, *settings, *TWIN, "--iterations", 2, "--out", task.stem)
            wanted = self.result("eval", task.stem, "--episodes", 500, *TWIN)["digest"]
            self.call("export", task.stem, "--world", "-o", "world.h")
            for language in languages:
                with self.subTest(task=task.name, language=language):
                    build_game(self, task, *language)
                    self.assertEqual(
                        self.shell("./game", 500, f"{task.stem}/best.h5").strip(), wanted
                    )

    def test_headers_keep_to_their_own_names_in_c_and_in_cpp(self):
        names = [name for name, _ in train_samples(self, ["fuzzy", "qtable"])] + ["my dial"]
        self.call("train", DIAL, "--out", "my dial", "--backend", "c")
        for name in names:
            self.call("export", name, "-o", f"{name}.h")
        includes = "".join(f'#include "{name}.h"\n' for name in names)
        checks = " && ".join(f"{name.replace(' ', '_')}_check()" for name in names)
        runtime = "#include <stampede/runtime.h>\n"
        Path("game.c").write_text(f"{includes}{runtime}int main(void) {{ return !({checks}); }}\n")
        for compiler in (["cc", "-std=c99"], ["c++", "-x", "c++", "-std=c++17"]):
            flags = ["-O2", "-march=native", "-pedantic", *STRICT, f"-I{ROOT}/include"]
            self.shell(*compiler, *flags, "game.c", "-lm")
            self.shell("./a.out")
        for name in names:
            prefix = name.replace(" ", "_")
            # The integer types are defined only for OpenCL.
            defined = re.findall(r"^#define (?!u?int)(\w+)", Path(f"{name}.h").read_text(), re.M)
            self.assertEqual([each for each in defined if not each.lower().startswith(prefix)], [])

    def test_the_manuals_recipe_evaluates_a_network_from_h5py(self):
        recipe = runpy.run_path(str(ROOT / "docs/examples/act.py"))
        for name, _ in train_samples(self, ["mlp", "qtable"]):
            with self.subTest(name=name), h5py.File(f"{name}/best.h5") as file:
                controller = file["controller"]
                if "temperature" in controller:
                    continue  # the recipe takes the best choice
                # The known answers are of eight characters in turn.
                memory = np.zeros((8, controller["memory"][()] if "memory" in controller else 0))
                rows = enumerate(controller["answers/senses"])
                actions = [recipe["act"](controller, row, memory[i % 8]) for i, row in rows]
                np.testing.assert_allclose(actions, controller["answers/actions"], atol=1e-5)

    def test_a_stale_world_or_fast_maths_does_not_compile(self):
        task = self.copy_tasks() / "dial.c"
        self.call("train", DIAL, "--backend", "c")
        self.call("export", "runs/dial", "--world", "-o", "world.h")
        build_game(self, task)
        with self.assertRaisesRegex(AssertionError, "Fast maths"):
            build_game(self, task, "-ffast-math")
        added = "struct stampede_parameters { STAMPEDE_PARAMETER(speed, 1, 0, 2);"
        task.write_text(task.read_text().replace("struct stampede_parameters {", added))
        with self.assertRaisesRegex(AssertionError, "export_its_world_again"):
            build_game(self, task)

    def test_resealing_renews_the_known_answers(self):
        self.call("train", DIAL, "--backend", "c")
        self.call("export", "runs/dial", "-o", "dial.h5")
        with h5py.File("dial.h5", "r+") as file:
            file["controller/layer_0/weights"][...] = 0
            file["controller/layer_0/bias"][...] = 0.25
        self.call("export", "dial.h5", "-o", "dial.h5", "--reseal")
        with h5py.File("dial.h5") as file:
            self.assertTrue((file["controller/answers/actions"][:] == 0.25).all())

    def test_an_export_replaces_only_an_export(self):
        self.call("train", DIAL, "--backend", "c")
        for name, flags in (("a.h", []), ("b.h", ["--world"]), ("c.onnx", [])):
            for _ in range(2):
                self.call("export", "runs/dial", "-o", name, *flags)
            Path(name).write_text("my own work")
            self.refused(["export", "runs/dial", "-o", name, *flags], "Remove it")
            self.assertEqual(Path(name).read_text(), "my own work")
        self.refused(["export", PACESETTER, "-o", "d.onnx"], "has no network for ONNX")
        self.refused(["export", "runs/dial", "-o", "3d.h"], "start its name with a letter")
        self.refused(["export", "runs/dial", "-o", "e.h5", "--world"], "End the name with .h")

    @full_only
    def test_another_project_uses_the_installed_runtime(self):
        # The trainer's libraries are hidden, and the installed folder is moved.
        hidden = [
            f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON"
            for name in ("OpenCL", "OpenMP", "HDF5", "PkgConfig")
        ]
        self.shell("cmake", "-S", ROOT, "-B", "alone", "-DSTAMPEDE_RUNTIME_ONLY=ON", *hidden)
        self.shell("cmake", "--build", "alone")
        self.shell("cmake", "--install", "alone", "--prefix", "first", "--strip")
        os.rename("first", "moved")
        (shared,) = Path("moved").resolve().glob("**/libstampede_runtime.so")
        self.assertLess(shared.stat().st_size, 150_000)
        needed = re.findall(r"NEEDED +(lib\w+)", self.shell("objdump", "-p", shared))
        self.assertLessEqual(set(needed), {"libc", "libm"})
        symbols = self.shell("nm", "-g", "--defined-only", shared.with_suffix(".a"))
        self.assertEqual(re.findall(r"^\w+ \w (?!stampede_)(\w+)", symbols, re.M), [])

        self.call("train", RUNNER, "--iterations", 1, "--backend", "c")
        self.call("export", "runs/runner-ga", "--world", "-o", "race.h")
        programs = re.findall(r"```c\n(.*?)```", (ROOT / "docs/guide/runtime.md").read_text(), re.S)
        (project,) = re.findall(
            r"```cmake\n(.*?)```", (ROOT / "docs/guide/runtime.md").read_text(), re.S
        )
        Path("CMakeLists.txt").write_text(project)
        search = {**os.environ, "PKG_CONFIG_PATH": str(shared.parent / "pkgconfig")}
        flags = self.shell(
            "pkg-config", "--cflags", "--libs", "stampede-runtime", "stampede-task", env=search
        )
        self.assertEqual(len(programs), 2)
        for program in programs:
            Path("game.c").write_text(program)
            self.shell("cmake", "-B", "made", f"-DCMAKE_PREFIX_PATH={Path('moved').resolve()}")
            self.shell("cmake", "--build", "made", "--clean-first")
            self.shell("cc", *STRICT, "game.c", *flags.split(), f"-Wl,-rpath,{shared.parent}")
            self.assertRegex(self.shell("made/game"), r"\d")
            self.assertEqual(self.shell("./a.out"), self.shell("made/game"))


if __name__ == "__main__":
    unittest.main()
