"""Exported C#, the Unity package and the binding under Godot .NET, for `.ci/run csharp`."""

import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from samples import train_limited, train_masked, train_samples, trainers_rows
from support import ROOT, Case

HERE = ROOT / "tests/plugins/csharp"
ROWS = 100_000
PLAIN = {**os.environ, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
FRAMEWORK = {"name": "Microsoft.NETCore.App", "version": "10.0.0"}
COMPILE_ONCE = {"System.Runtime.TieredCompilation": False}  # compiling allocates


class CSharp(Case):
    def build_for_dotnet(self, *sources):
        """In C# 7.3, which is older than any that a supported Unity has. Gives the command."""
        dotnet = Path(self.shell(ROOT / "tests/plugins/install-dotnet").strip())
        (compiler,) = dotnet.parent.glob("sdk/*/Roslyn/bincore/csc.dll")
        libraries = dotnet.parent.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll")
        flags = ["-langversion:7.3", "-warn:9999", "-warnaserror", "-optimize", "-checked"]
        flags += ["-out:core.dll", *(f"-r:{path}" for path in libraries)]
        self.shell(dotnet, compiler, *flags, *sources, env=PLAIN)
        options = {"runtimeOptions": {"framework": FRAMEWORK, "configProperties": COMPILE_ONCE}}
        Path("core.runtimeconfig.json").write_text(json.dumps(options))
        return [dotnet, "core.dll"]

    def build_for_mono(self, *sources):
        self.shell("mcs", "-warnaserror", "-optimize", "-out:mono.exe", *sources)

    def test_an_exported_network_is_exact_and_allocates_nothing(self):
        wanted, rates = {}, {}
        for run, _ in train_samples(self, ["mlp"]) + train_masked(self) + train_limited(self):
            name = run.title()
            self.call("export", run, "-o", f"{name}.cs")
            senses, actions = trainers_rows(self, run, ROWS)
            np.column_stack(list(senses.values())).tofile(f"{name}.senses")
            wanted[name] = np.column_stack(list(actions.values()))
            file = self.result("inspect", run)
            rates[name] = 1 / (file["decision_ticks"] * file.get("tick_seconds", 1 / 144))
        sources = [HERE / "Replay.cs", *(f"{name}.cs" for name in wanted)]
        self.build_for_mono(*sources)
        # Unity's Mono keeps floats as doubles, as the second does.
        monos = [["mono", flag, "mono.exe"] for flag in ("-O=float32", "-O=-float32")]
        for command in (*monos, self.build_for_dotnet(*sources)):
            lines = self.shell(*command, *wanted, env=PLAIN).splitlines()
            for name, line in zip(wanted, lines, strict=True):
                with self.subTest(name, command=command):
                    *facts, decisions = line.split()
                    self.assertEqual(facts, [name, "True", "True", "0"])
                    self.assertAlmostEqual(int(decisions), 60 * rates[name], delta=1.01)
                    got = np.fromfile(f"{name}.actions", "u4").reshape(ROWS, -1)
                    np.testing.assert_array_equal(got, wanted[name].view("u4"))
                    Path(f"{name}.actions").unlink()

    def test_a_class_has_the_users_names_as_text(self):
        Path("odd.c").write_text(
            (ROOT / "configs/cartpole.c").read_text().replace("angle_rad", "ray_1_0")
        )
        Path("odd.yaml").write_text("task: odd.c\nlearner: {population: 4}\niterations: 1\n")
        self.call("train", "odd.yaml", "--backend", "c")
        self.call("export", "runs/odd", "-o", "class-größe.cs")
        Path("Game.cs").write_text("""class Game { static void Main() {
            System.Console.Write(ClassGrU00F6U00DFe.Senses[ClassGrU00F6U00DFe.SenseRay1_0]); } }""")
        self.build_for_mono("Game.cs", "class-größe.cs")
        self.assertEqual(self.shell("mono", "mono.exe"), "ray_1_0")
        for name in ("Act.cs", "system.cs", "SenseRay1_0.cs"):
            self.refused(["export", "runs/odd", "-o", name], name, "another name")
        self.refused(["export", "runs/odd", "-o", "1.cs"], "letter")
        self.refused(["export", "runs/odd", "-o", "Game.cs"], "not an export")
        self.refused(["export", ROOT / "configs/pacesetter.fll", "-o", "A.cs"], "no network")

    def test_the_unity_package_imports_and_loads(self):
        Path("project/Assets").mkdir(parents=True)
        self.shell(ROOT / "host/plugins/unity/build", "project", "-DSTAMPEDE_WERROR=ON")
        package = Path("project/Packages/com.stampede.runtime")
        manifest = json.loads((package / "package.json").read_text())
        self.assertEqual(manifest["name"], package.name)
        self.assertIn(manifest["version"], self.call("--version")[0].split())
        names = {json.loads(path.read_text())["name"] for path in package.glob("*/*.asmdef")}
        self.assertEqual(names, {"Stampede", "Stampede.Editor"})
        plugins = package / "Plugins/x86_64"
        dll = self.shell("x86_64-w64-mingw32-objdump", "-p", plugins / "stampede_runtime.dll")
        self.assertIn("stampede_act_batch", dll)

        self.build_for_mono(*package.glob("*/*.cs"), HERE / "StandIns.cs", HERE / "Import.cs")
        ((run, _),) = train_samples(self, ["fuzzy"], 1)
        sense = self.result("inspect", run)["senses"][1]["name"]
        Path("torn.h5").write_bytes(Path(run, "best.h5").read_bytes()[:-9])
        for arguments, wanted in [
            ([f"{run}/best.h5", sense], "^1$"),
            ([f"{run}/best.h5", "sped"], f"no sense 'sped'.*{sense}"),
            (["torn.h5", sense], "^torn: .*cut short"),
        ]:
            said = self.shell(
                "mono", "mono.exe", *arguments, env={**PLAIN, "LD_LIBRARY_PATH": plugins}
            )
            self.assertRegex(said, wanted)

    def test_the_binding_finds_the_add_ons_library_as_under_godot(self):
        Path("project").mkdir()
        Path("project/project.godot").touch()
        editor = self.shell(ROOT / "tests/plugins/install-godot").strip()
        build = [ROOT / "host/plugins/godot/build", "project", "-DSTAMPEDE_WERROR=ON"]
        self.shell(*build, env={**PLAIN, "GODOT": editor})
        add_on = Path("project/addons/stampede")
        sources = [add_on / "Stampede.cs", HERE / "StandIns.cs", ROOT / "tests/portable/Answers.cs"]
        command = self.build_for_dotnet("-define:GODOT", *sources)
        ((run, _),) = train_samples(self, ["behaviour"])
        command += [f"{run}/best.h5", "/dev/null", "actions"]
        self.assertIn("behaviour", self.shell(*command, env={**PLAIN, "GODOT_FEATURE": "editor"}))
        lost = subprocess.run(command, capture_output=True, env=PLAIN)
        self.assertIn(b"DllNotFoundException", lost.stderr)
        Path("game").mkdir()
        shutil.move(add_on / "libstampede_godot.so", "game")  # as an export does
        self.assertIn("behaviour", self.shell(*command, env=PLAIN))
        sources[-1:] = [add_on / "StampedeRecorder.cs", ROOT / "tests/portable/Recording.cs"]
        self.shell(*self.build_for_dotnet("-define:GODOT", *sources), "play.csv", env=PLAIN)
        self.assertIn("3,1,1,2,0,0.25,0.02", Path("play.csv").read_text())


if __name__ == "__main__":
    unittest.main()
