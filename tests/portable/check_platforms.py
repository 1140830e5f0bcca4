"""Controllers of every kind on other compilers, CPUs and runtimes, for `.ci/run portable`."""

import os
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import onnxruntime

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from samples import train_limited, train_masked, train_samples, trainers_rows
from support import ROOT, STAMPEDE, Case

SOURCES = [*sorted((ROOT / "host/runtime").glob("*.c")), ROOT / "tests/portable/load_all.c"]
# No flag turns contraction off here: the source must do that itself.
FLAGS = ["-std=gnu99", "-Wno-missing-field-initializers", f"-I{ROOT}", f"-I{ROOT}/include"]
NODE = """
const options = {version: "preview1", args: process.argv.slice(1), preopens: {".": "."}};
const wasi = new (require("wasi").WASI)(options);
const imports = {wasi_snapshot_preview1: wasi.wasiImport};
WebAssembly.instantiate(require("fs").readFileSync(process.argv[1]), imports)
    .then(made => process.exit(wasi.start(made.instance)));
"""
WASM = ["clang", "--target=wasm32-wasi", "-O2", "-Wl,-z,stack-size=262144"]
MINGW = "x86_64-w64-mingw32-gcc"
# clang as Microsoft's compiler, with Wine's copy of the headers and libraries of Microsoft's C.
CLANG_CL = ["clang", "--driver-mode=cl", "-fuse-ld=lld", "/Zl", "/GS-", "-D_UCRT"]
CLANG_CL += [f"/imsvc/usr/include/wine/wine/{folder}" for folder in ("msvcrt", "windows")]
WINE_LIBRARIES = Path("/usr/lib/x86_64-linux-gnu/wine/x86_64-windows")
WINE = ["env", f"WINEPREFIX={ROOT}/build-wine", "WINEDEBUG=-all"]
WINE += ["WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=", "/usr/lib/wine/wine64"]
NO_FMA = ["qemu-x86_64", "-cpu", "Nehalem"]
# A compiler with its flags, and what runs its program.
PLATFORMS = [
    (["gcc", "-O0"], []),
    (["gcc", "-O3", "-march=native"], []),
    (["gcc", "-Ofast", "-march=native"], []),
    (["clang", "-O0"], []),
    (["clang", "-O3", "-march=native"], []),
    (["clang", "-Ofast", "-march=native"], []),
    (["clang", "-O2", "-ffast-math"], []),
    (["gcc", "-O2"], NO_FMA),
    (["aarch64-linux-gnu-gcc", "-O3", "-static"], ["qemu-aarch64"]),
    (["aarch64-linux-gnu-gcc", "-O2", "-ffast-math", "-static"], ["qemu-aarch64"]),
    (WASM, ["node", "--no-warnings", "--experimental-wasi-unstable-preview1", "-e", NODE]),
    ([MINGW, "-O0"], WINE),
    ([MINGW, "-O2", "-ffast-math"], WINE),
    ([*CLANG_CL, "/O2", "/fp:fast"], WINE),
    ([*CLANG_CL, "/O2", "/fp:fast", "/arch:AVX2"], WINE),
]
# Its rule's strength is a denormal, which a program that is linked with fast-math takes for 0.
FAINT = """InputVariable: gap
  range: 0 1
  term: far Gaussian 100 10.3
OutputVariable: effort
  range: 0 4
  default: 0
  term: some Constant 2
RuleBlock:
  conjunction: AlgebraicProduct
  rule: if gap is far and gap is far then effort is some
"""


def answers(name):
    with h5py.File(f"{name}/best.h5") as file:
        return {key: value[()] for key, value in file["controller/answers"].items()}


class Platforms(Case):
    def build_and_run(self, number, sources, flags, arguments):
        compiler, runner = PLATFORMS[number]
        program = f"./{number}.exe"
        if "--driver-mode=cl" in compiler:
            flags = ["/W3", "/WX", *(flag for flag in flags if flag.startswith("-I"))]
            libraries = [
                WINE_LIBRARIES / f"lib{name}.a" for name in ("ucrtbase", "ntdll", "kernel32")
            ]
            link = ["/link", "/entry:mainCRTStartup", "/subsystem:console", *libraries]
            self.shell(*compiler, *flags, *sources, "fltused.c", f"/Fe{program}", *link)
        else:
            strict = ["-Wall", "-Wextra", "-Werror"]
            self.shell(*compiler, *strict, *flags, *sources, "-lm", "-o", program)
        return self.shell(*runner, program, *arguments)

    def assert_prints_everywhere(self, wanted, sources, flags=(), arguments=()):
        self.shell(*WINE, "wineboot")
        Path("fltused.c").write_text("int _fltused; // Microsoft's libraries define it\n")
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            runs = [
                pool.submit(self.build_and_run, number, sources, flags, arguments)
                for number in range(len(PLATFORMS))
            ]
        for (compiler, _), run in zip(PLATFORMS, runs, strict=True):
            with self.subTest(sources[-1], compiler=compiler):
                self.assertEqual(run.result().strip(), wanted)

    def export_samples(self):
        """Gives the names, for each of which there are files that end in .h5, .h and .rows."""
        Path("faint.fll").write_text(FAINT)
        trained = train_samples(self) + train_masked(self) + train_limited(self)
        sources = [name for name, _ in trained] + ["faint.fll"]
        for source in sources:
            for ending in (".h5", ".h"):
                self.call("export", source, "-o", Path(source).with_suffix(ending))
            senses, actions = trainers_rows(self, source, 1000)
            rows = np.column_stack([*senses.values(), *actions.values()])
            rows.tofile(Path(source).with_suffix(".rows"))
        self.assertGreater(np.median(actions["effort"]), 1)
        return [Path(source).stem for source in sources]

    def test_the_runtime_and_exported_headers_are_exact_everywhere(self):
        names = self.export_samples()
        self.assert_prints_everywhere(" ".join(names), SOURCES, FLAGS, names)
        includes = "".join(f'#include "{name}.h"\n' for name in names)
        replays = "".join(
            f'if ({name}_check()) replay("{name}", {name.upper()}_SENSES, {name.upper()}_ACTIONS, '
            f"{name}_act);\n"
            for name in names
        )
        Path("game.c").write_text(f'{includes}#include "replay.h"\nint main(void) {{{replays}}}\n')
        self.assert_prints_everywhere(" ".join(names), ["game.c"], [f"-I{ROOT}/tests/portable"])

    def test_mingw_builds_both_libraries(self):
        windows = ["-DCMAKE_SYSTEM_NAME=Windows", f"-DCMAKE_C_COMPILER={MINGW}"]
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
        sources = [
            ROOT / "include/stampede/StampedeRecorder.cs",
            ROOT / "tests/portable/Recording.cs",
        ]
        self.shell("mcs", "-warnaserror", "-out:recording.exe", *sources)
        library = {**os.environ, "LD_LIBRARY_PATH": str(Path(STAMPEDE).parent / "host/runtime")}
        for refusal in ("It needs 2 floats", "this file exists"):
            self.assertIn(refusal, self.shell("mono", "recording.exe", "play.csv", env=library))
            self.assertEqual(
                Path("play.csv").read_text().split(),
                [
                    "episode,tick,seat,gap_m,speed_mps,push,tick_s",
                    "3,0,0,1.5,0.333333343,-1,0.02",
                    "3,1,1,2,0,0.25,0.02",
                ],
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
                # ONNX draws the last action, a choice, with random numbers of its own.
                same = slice(2 if name == "chancy" else None)
                for got, wanted in ((outputs, known["outputs"]), (actions, known["actions"])):
                    np.testing.assert_allclose(got[:, same], wanted[rows, same], atol=1e-5, rtol=0)
                if "memory" in given:
                    (given["memory"],) = session.run(["next_memory"], given)
                    self.assertTrue(given["memory"].any())
            if name == "chancy":
                alike = {key: rows[:1].repeat(20_000, 0) for key, rows in given.items()}
                actions, outputs = session.run(["actions", "outputs"], alike)
                odds = np.exp(outputs[0, 2:] / 0.5)
                shares = np.bincount(actions[:, 2].astype(int), minlength=3) / len(actions)
                np.testing.assert_allclose(shares, odds / odds.sum(), atol=0.02)
            senses = session.get_modelmeta().custom_metadata_map["senses"].split()
            self.assertEqual(
                senses, [each["name"] for each in self.result("inspect", name)["senses"]]
            )


if __name__ == "__main__":
    unittest.main()
