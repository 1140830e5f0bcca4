"""Controllers of every kind on other compilers, CPUs and runtimes, for `.ci/run portable`."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

import h5py
import numpy as np
import onnxruntime

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from samples import train_masked, train_samples
from support import ROOT, STAMPEDE, Case

SOURCES = [*sorted((ROOT / "host/runtime").glob("*.c")), ROOT / "tests/portable/load_all.c"]
# No flag turns contraction off here: the source must do that itself.
FLAGS = [
    "-std=gnu99",
    "-Wall",
    "-Wextra",
    "-Werror",
    "-Wno-missing-field-initializers",
    f"-I{ROOT}",
    f"-I{ROOT}/include",
]
NODE = """
const options = {version: "preview1", args: process.argv, preopens: {".": "."}};
const wasi = new (require("wasi").WASI)(options);
const imports = {wasi_snapshot_preview1: wasi.wasiImport};
WebAssembly.instantiate(require("fs").readFileSync("a.out"), imports)
    .then(made => process.exit(wasi.start(made.instance)));
"""
WASM = ["clang", "--target=wasm32-wasi", "-O2", "-Wl,-z,stack-size=262144"]
# A compiler with its flags, and what runs its program.
PLATFORMS = [
    (["gcc", "-O0"], ["./a.out"]),
    (["gcc", "-O3", "-march=native"], ["./a.out"]),
    (["clang", "-O0"], ["./a.out"]),
    (["clang", "-O3", "-march=native"], ["./a.out"]),
    (["gcc", "-O2"], ["qemu-x86_64", "-cpu", "Nehalem", "./a.out"]),
    (["aarch64-linux-gnu-gcc", "-O3", "-static"], ["qemu-aarch64", "./a.out"]),
    (WASM, ["node", "--no-warnings", "--experimental-wasi-unstable-preview1", "-e", NODE]),
]


def answers(name):
    with h5py.File(f"{name}/best.h5") as file:
        return {key: value[()] for key, value in file["controller/answers"].items()}


class Platforms(Case):
    def test_known_answers_hold_everywhere(self):
        files = [f"{name}/best.h5" for name, _ in train_samples(self)]
        for compiler, runner in PLATFORMS:
            with self.subTest(compiler=compiler):
                self.shell(*compiler, *FLAGS, *SOURCES, "-lm", "-o", "a.out")
                self.assertEqual(self.shell(*runner, *files), f"{len(files)}\n")
        self.shell("gcc", "-O3", "-march=native", "-ffast-math", *FLAGS, *SOURCES, "-lm")
        self.assertIn(b"fast-math", subprocess.run(["./a.out", *files], capture_output=True).stderr)

    def test_an_exported_header_is_exact_everywhere(self):
        names = [name for name, _ in train_samples(self)]
        for name in names:
            self.call("export", name, "-o", f"{name}.h")
        includes = "".join(f'#include "{name}.h"\n' for name in names)
        passed = " + ".join(f"{name}_check()" for name in names)
        main = f'int main(void) {{ printf("%d", {passed}); }}\n'
        Path("game.c").write_text(f"#include <stdio.h>\n{includes}{main}")
        for compiler, runner in PLATFORMS:
            with self.subTest(compiler=compiler):
                self.shell(*compiler, "-Wall", "-Wextra", "-Werror", "game.c", "-lm", "-o", "a.out")
                self.assertEqual(self.shell(*runner), str(len(names)))

    def test_mingw_builds_both_libraries(self):
        windows = ["-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc"]
        self.shell(
            "cmake",
            "-S",
            ROOT,
            "-B",
            "made",
            "-DSTAMPEDE_RUNTIME_ONLY=ON",
            "-DSTAMPEDE_WERROR=ON",
            *windows,
        )
        self.shell("cmake", "--build", "made")
        self.assertTrue(Path("made/host/runtime/libstampede_runtime.a").exists())
        exported = self.shell(
            "x86_64-w64-mingw32-objdump", "-p", "made/host/runtime/stampede_runtime.dll"
        )
        self.assertIn("stampede_act_batch", exported)

    def test_the_c_sharp_recorder_writes_a_recording(self):
        sources = [ROOT / "include/stampede/StampedeRecorder.cs", ROOT / "tests/portable/Recording.cs"]
        self.shell("mcs", "-warnaserror", "-out:recording.exe", *sources)
        library = {**os.environ, "LD_LIBRARY_PATH": str(Path(STAMPEDE).parent / "host/runtime")}
        for refusal in ("It needs 2 floats", "this file exists"):
            self.assertIn(refusal, self.shell("mono", "recording.exe", "play.csv", env=library))
            self.assertEqual(
                Path("play.csv").read_text().split(),
                ["episode,tick,seat,gap_m,speed_mps,push,tick_s", "3,0,0,1.5,0.333333343,-1,0.02", "3,1,1,2,0,0.25,0.02"],
            )

    def test_the_c_sharp_binding_is_exact(self):
        sources = [ROOT / "include/stampede/Stampede.cs", ROOT / "tests/portable/Answers.cs"]
        self.shell("mcs", "-warnaserror", "-out:answers.exe", *sources)
        library = {**os.environ, "LD_LIBRARY_PATH": str(Path(STAMPEDE).parent / "host/runtime")}
        for name, _ in train_samples(self) + train_masked(self):
            known = answers(name)
            known["senses"].tofile("senses")
            said = self.shell(
                "mono", "answers.exe", f"{name}/best.h5", "senses", "actions", env=library
            )
            self.assertEqual(Path("actions").read_bytes(), known["actions"].tobytes())
            file = self.result("inspect", name)
            facts = [
                file["controller"],
                file["decision_ticks"],
                file["senses"][0]["name"],
                0,
                -1,
                True,
            ]
            self.assertEqual(said.split(), list(map(str, facts)))
        refusal = subprocess.run(
            ["mono", "answers.exe", "senses"], capture_output=True, env=library
        )
        self.assertIn(b"not a sealed", refusal.stderr)

    def test_onnxruntime_agrees(self):
        for name, _ in train_samples(self, ["mlp"]) + train_masked(self):
            self.call("export", name, "-o", "net.onnx")
            session = onnxruntime.InferenceSession("net.onnx")
            known = answers(name)
            given = {each.name: np.zeros((8, each.shape[1]), "f") for each in session.get_inputs()}
            for rows in (slice(first, first + 8) for first in range(0, 32, 8)):
                given["senses"] = known["senses"][rows]
                actions, outputs = session.run(["actions", "outputs"], given)
                np.testing.assert_allclose(outputs, known["outputs"][rows], atol=1e-5, rtol=0)
                np.testing.assert_allclose(actions, known["actions"][rows], atol=1e-5, rtol=0)
                if "memory" in given:
                    (given["memory"],) = session.run(["next_memory"], given)
                    self.assertTrue(given["memory"].any())
            senses = session.get_modelmeta().custom_metadata_map["senses"].split()
            self.assertEqual(
                senses, [each["name"] for each in self.result("inspect", name)["senses"]]
            )


if __name__ == "__main__":
    unittest.main()
