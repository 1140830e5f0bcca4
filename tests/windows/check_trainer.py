"""The Windows trainer, from its zip and under Wine, against the Linux one. `.ci/run windows` builds
both first. Every test works in a folder of drive C: whose name no one code page can spell."""

import json
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "cli"))
from support import ROOT, STAMPEDE, Case, metrics, sets, snapshot, wait_for  # noqa: E402
from test_tutorial import BLOCKS, edit_guard  # noqa: E402

BUILD = ROOT / "build-windows"
PREFIX = Path(os.environ.get("WINEPREFIX", ROOT / "build-wine")).resolve()
HOME = PREFIX / "drive_c/Stampede's tëst игра 游戏"
FIXTURES = ROOT / "tests/fixtures"
CROSS = "x86_64-w64-mingw32-"
GUARD = ["guard/config.yaml", *sets("learner.population=64", "validation.episodes=32")]
TIMED = re.compile("seconds|_per_s|time_split|^bytes$")  # a report's bytes hold its times
os.environ.update(
    WINEPREFIX=str(PREFIX),
    WINEDEBUG="-all",
    WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=",
    LC_ALL="C.UTF-8",
    POCL_SIGFPE_HANDLER="0",  # what the program sets does not reach a driver that is Linux's
)
os.environ.pop("CC", None)


def windows_path(path):
    drive, top = ("C:", PREFIX / "drive_c") if path.is_relative_to(HOME) else ("Z:", "/")
    return f"{drive}/{path.relative_to(top)}".replace("/", "\\")


def setUpModule():
    global UNZIPPED, WITH_GCC
    PREFIX.mkdir(exist_ok=True)
    # Wine's services would otherwise hold the pipes of the first command that started them.
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["wineserver", "--persistent=30"], **quiet)
    subprocess.run(["wineboot"], check=True, **quiet)
    shutil.rmtree(HOME, ignore_errors=True)
    unittest.addModuleCleanup(shutil.rmtree, HOME)
    (archive,) = BUILD.glob("stampede-*.zip")
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(HOME)
    UNZIPPED = HOME / archive.stem
    for tool in ("gcc", "hold"):
        flags = ["-Wall", "-Wextra", "-Werror", "-o", HOME / f"{tool}.exe"]
        subprocess.run([CROSS + "gcc", HERE / f"{tool}.c", *flags], check=True)
    WITH_GCC = {**os.environ, "WINEPATH": windows_path(HOME)}


def untimed(result):
    if isinstance(result, dict):
        return {key: untimed(value) for key, value in result.items() if not TIMED.search(key)}
    return [untimed(each) for each in result] if isinstance(result, list) else result


class WindowsCase(Case):
    """`call`, `result` and `refused` run the Windows program."""

    def setUp(self):
        self.addCleanup(os.chdir, ROOT)
        os.chdir(tempfile.mkdtemp(dir=HOME))

    def call(self, *arguments, **options):
        """A hang fails its own test, and not the whole of CI."""
        signal.signal(signal.SIGALRM, lambda *_: self.fail(f"{arguments} does not end"))
        signal.alarm(300)
        try:
            return super().call(*arguments, **options)
        finally:
            signal.alarm(0)

    def start(self, *arguments, **options):
        named = (windows_path(each) if isinstance(each, Path) else each for each in arguments)
        return super().start(*named, **options)

    def program(self):
        return ["wine", UNZIPPED / "bin/stampede.exe"]

    def on_linux(self, *arguments, **options):
        return json.loads(self.shell(STAMPEDE, *arguments, "--json", **options))

    def rows(self, run):
        return len(metrics(run)) if Path(run, "metrics.csv").exists() else 0

    def start_long_run(self, *more):
        self.call("new", "guard")
        trainer = self.start("train", *GUARD, "--out", "run", "--iterations", 10**6, *more)
        wait_for(lambda: self.rows("run") > 1 or trainer.poll() is not None)
        self.assertIsNone(trainer.poll())
        return trainer

    def assert_as_unbroken(self, run, more=3):
        """Resumes it, and compares with a run that Linux makes in one go."""
        total = self.result("inspect", f"{run}/checkpoint.h5")["iterations"] + more
        arguments = ["train", *GUARD, "--iterations", total]
        resumed = self.result(*arguments, "--out", run, "--resume")
        unbroken = self.on_linux(*arguments, "--out", "unbroken", "--overwrite")
        self.assertEqual(resumed["digest"], unbroken["digest"])
        self.assertEqual(untimed(metrics(run)), untimed(metrics("unbroken")))
        self.assertEqual(snapshot(run).keys(), snapshot("unbroken").keys())


class Zip(WindowsCase):
    def test_it_needs_only_windows_and_has_its_licences(self):
        for file in (UNZIPPED / "bin").iterdir():
            needed = set(re.findall(r"DLL Name: (\S+)", self.shell(CROSS + "objdump", "-p", file)))
            self.assertIn("KERNEL32.dll", needed)
            self.assertLessEqual(needed, {"KERNEL32.dll", "ADVAPI32.dll", "msvcrt.dll"})
        for library in ("hdf5", "jansson", "libyaml", "xxhash", "zlib", "mingw-w64", "gcc-runtime"):
            self.assertIn("Copyright", (UNZIPPED / f"licences/{library}.txt").read_text())
        self.assertEqual((UNZIPPED / "LICENSE.txt").read_text(), (ROOT / "LICENSE").read_text())

    def test_it_finds_its_examples_and_its_manual_is_whole(self):
        examples = windows_path(UNZIPPED / "configs").replace("\\", "/")
        self.assertEqual(self.call("help", "examples")[0], examples + "\n")
        pages = list(UNZIPPED.glob("docs/*/*.md"))
        self.assertEqual(len(pages), len(list(ROOT.glob("docs/*/*.md"))))
        for page in pages:
            for link in re.findall(r"\]\((\.\./[^)#]+)", page.read_text()):
                self.assertTrue((page.parent / link).exists(), link)

    def test_with_no_device_it_says_what_to_install(self):
        self.call("new", "guard")
        no_library = {**os.environ, "WINEDLLOVERRIDES": "opencl="}
        no_driver = {**os.environ, "OCL_ICD_VENDORS": os.getcwd()}
        for env, words in ((no_library, "OpenCL.dll is missing"), (no_driver, "no OpenCL device")):
            for command in (["devices"], ["train", *GUARD]):
                self.refused(command, words, "Install your GPU's latest driver", status=1, env=env)
        self.call("export", UNZIPPED / "configs/pacesetter.fll", "-o", "a.h5", env=no_library)

    def test_what_needs_a_compiler_says_so(self):
        self.call("new", "guard")
        twin = ["guard/config.yaml", "--backend", "c"]
        self.refused(["train", *twin], "gcc: cannot run this C compiler", "MinGW-w64", status=1)
        self.assertIn("needs a C compiler", self.call("check", *twin, status=1)[1])
        self.assertIn("With a C compiler", self.call("check", "guard/config.yaml")[0])


class SameResults(WindowsCase):
    def both(self, *arguments, **options):
        """Runs a command on Linux in linux/, and on Windows in windows/, with backslashes."""
        wanted = self.on_linux(*arguments, cwd="linux")
        got = self.result(*(str(a).replace("/", "\\") for a in arguments), cwd="windows", **options)
        self.assertEqual(untimed(got), untimed(wanted), arguments)
        return got

    def assert_same_bytes(self, *files):
        for file in files:
            self.assertEqual(Path("windows", file).read_bytes(), Path("linux", file).read_bytes())

    def test_the_tutorial(self):
        os.mkdir("linux"), os.mkdir("windows")
        results = []
        for language, block in BLOCKS:
            for words in map(shlex.split, block.splitlines() if language == "sh" else []):
                if words[:2] == ["stampede", "check"]:
                    said = self.call(*words[1:], cwd="windows", env=WITH_GCC)[0]
                    self.assertIn("100 with random actions", said)
                elif words[0] == "stampede":
                    results.append(self.both(*words[1:]))
                elif words[0] == "cc":
                    self.shell(*words, cwd="linux")
                    self.shell(CROSS + "gcc", *words[1:], cwd="windows")
                else:
                    said = self.shell("wine", "game.exe", cwd="windows")
                    self.assertEqual(said, self.shell(*words, cwd="linux"))
            for side in ("linux", "windows"):
                if language == "diff":
                    edit_guard(Path(side, "guard"), block)
                elif language == "c":
                    Path(side, "game.c").write_text(block)
            if language == "text":
                self.assertIn(block.strip(), said)
        self.assertEqual(sum("digest" in result for result in results), 4)
        self.assertRegex(said, r"caught after \d")
        self.assert_same_bytes("guard.h", "runs/wary/config.yaml")

    def test_every_kind_of_learner_and_controller(self):
        """Every kind has a fixture. They are so short that optimising would be most of the time."""
        quick = {**WITH_GCC, "LAST_FLAGS": "-O0"}
        quick_on_linux = {**os.environ, "CC": str(FIXTURES / "quick-cc")}
        configs = sorted(FIXTURES.glob("v*/inputs/*-*.yaml"))
        self.assertGreater(len(configs), 8)
        for config in configs:
            with self.subTest(config=config):
                train = ["train", config, "--iterations", 4, "--backend", "c", "--overwrite"]
                wanted = self.on_linux(*train, env=quick_on_linux)
                self.assertEqual(untimed(self.result(*train, env=quick)), untimed(wanted))

    def test_the_other_commands(self):
        for side in ("linux", "windows"):
            shutil.copytree(ROOT / "configs", f"{side}/données")
            shutil.copytree(FIXTURES / "v1/play", f"{side}/игра")
        self.both("new", "guard")
        self.both("devices")
        self.both("sweep", *GUARD, "--iterations", 2, "--seeds", 3, "--out", "试/sweep")
        (case,) = self.result("bench", "--case", "runtime-race", env=WITH_GCC)["cases"]
        self.assertGreater(case["ratio"], 0)
        recorded = [GUARD[0], "试/记录.csv"]
        self.both("train", *GUARD, "--iterations", 2, "--out", "试/run")
        self.both("record", "试/run", "--episodes", 3, "-o", recorded[1])
        for side in ("linux", "windows"):
            Path(side, "pilot.yaml").write_text("do: {speed_mps: 2 * (gap_m - 0.5)}\n")
            Path(side, "berth.yaml").write_text("task: berth.c\n")
            shutil.copy(ROOT / "tests/tasks/berth.c", side)
        self.both("cast", "pilot.yaml", "--config", "berth.yaml", "--levels", "易=0.5", "-o", "试")
        self.assert_same_bytes("试/易.h5")
        self.both("compare", *recorded)
        self.both("fit", *recorded, "--free", "yard_m")
        self.both("route", "données/town.map", "données/town.map.scen")
        self.both("mine", "données/door.tree", "-o", "试/door.paths")
        self.both("inspect", "données/pacesetter.fll")
        for ending in ("h5", "h", "fll"):
            self.both("export", "données/pacesetter.fll", "-o", f"试/pace.{ending}")
            self.assert_same_bytes(f"试/pace.{ending}")
        for side in ("linux", "windows"):
            self.shell("h5repack", "-f", "GZIP=9", "-m", 1, "试/pace.h5", "packed.h5", cwd=side)
        self.both("export", "packed.h5", "-o", "packed.h5", "--reseal")
        self.assert_same_bytes("packed.h5")
        senses = [sense["name"] for sense in self.both("inspect", "试/pace.h5")["senses"]]
        for side in ("linux", "windows"):
            table = ",".join(senses) + "\n" + ",".join("0.3" for _ in senses) + "\n"
            Path(side, "行.csv").write_text(table, encoding="utf-16")
        self.assertEqual(self.both("infer", "试/pace.h5", "行.csv")["rows"], 1)
        few = sets("candidates=3", "elites=1", "segments=2", "mutation_rate=0.5")
        self.assertTrue(self.both("breed", "игра", "--once", *few)["published"])
        self.assert_same_bytes("试/door.paths", "игра/generation.h5")

    def test_check_finds_a_crash_and_its_line(self):
        self.call("new", "страж")
        task = Path("страж/chase.c")
        line = "    senses->winded = me->winded;\n"
        task.write_text(task.read_text().replace(line, line + "    *(volatile int *)8 = 1;\n"))
        arguments = ["check", "страж\\config.yaml", "--backend", "c", "--json"]
        (found,) = json.loads(self.call(*arguments, status=2, env=WITH_GCC)[0])["findings"]
        self.assertEqual((found["kind"], found["file"]), ("crash", "страж/chase.c"))
        self.assertEqual(found["function"], "stampede_observe")


class Runs(WindowsCase):
    def test_a_run_goes_from_linux_to_windows_and_back(self):
        with tempfile.TemporaryDirectory() as elsewhere:
            self.on_linux("new", "guard", cwd=elsewhere)
            self.on_linux("train", *GUARD, "--iterations", 3, "--out", "run", cwd=elsewhere)
            shutil.copytree(elsewhere, ".", dirs_exist_ok=True)
        config = windows_path(Path("run/config.yaml").resolve())
        resume = ["--resume", "--iterations"]
        said = self.call("train", config, "--out", config.rpartition("\\")[0], *resume, 6)[1]
        self.assertIn("resuming after iteration 3", said)
        self.on_linux("train", "run/config.yaml", "--out", "run", *resume, 9)
        self.assert_as_unbroken("run")

    def test_a_run_survives_20_kills(self):
        self.call("new", "guard")
        chance = random.Random(19)
        arguments = ["train", *GUARD, "--out", "run", "--checkpoint-every", 1, "--resume"]
        saved = 0
        for _ in range(20):
            trainer = self.start(*arguments, "--iterations", 10**6)
            wait_for(lambda t=trainer, s=saved: self.rows("run") > s + 1 or t.poll() is not None)
            time.sleep(chance.uniform(0, 0.03))
            trainer.kill()
            self.assertEqual(trainer.wait(), -signal.SIGKILL, trainer.stderr.read())
            before, saved = saved, self.on_linux("inspect", "run/checkpoint.h5")["iterations"]
            self.assertGreater(saved, before)
            self.on_linux("inspect", "run/best.h5")
        self.assert_as_unbroken("run")

    def test_a_second_trainer_is_refused_and_ctrl_c_saves(self):
        trainer = self.start_long_run()
        self.refused(["train", *GUARD, "--out", ".\\RUN\\", "--resume"], "another trainer")
        trainer.send_signal(signal.SIGINT)  # which Wine turns into a console's Ctrl-C
        said = trainer.communicate()[1]
        self.assertEqual(trainer.returncode, 130, said)
        self.assertIn(f"stopped after iteration {self.rows('run'):,}, and saved", said)
        self.assert_as_unbroken("run")

    def test_a_game_that_links_the_zips_runtime_learns_from_a_breeder(self):
        example = UNZIPPED / "docs/examples/pasture"
        sources = [example / f"{name}.c" for name in ("headless", "world", "flock")]
        library = UNZIPPED / "lib/libstampede_runtime.a"
        self.shell(CROSS + "gcc", "-O1", f"-I{UNZIPPED}/include", *sources, library, "-o", "game")
        self.call("export", example / "sheep.fll", "-o", "sheep.h5")
        game = self.run_beside("game.exe", "1", "sheep.h5", "saves")

        def play():
            print(7.5, file=game.stdin, flush=True)
            return json.loads(game.stdout.readline())["generation"]

        self.assertEqual(play(), 0)
        breeder = self.start("breed", "saves", *sets("segments=1"))
        wait_for(lambda: play() >= 3 or breeder.poll() is not None)
        self.refused(["breed", "saves", "--once"], "another breeder")
        self.assertIsNone(breeder.poll())

    def run_beside(self, *command):
        pipe = subprocess.PIPE
        process = subprocess.Popen(["wine", *command], stdin=pipe, stdout=pipe, text=True)
        self.addCleanup(process.__exit__, None, None, None)
        return process

    def hold(self, *files):
        holder = self.run_beside(HOME / "hold.exe", *files)
        self.assertEqual(holder.stdout.readline(), "held\n")
        return holder

    def test_training_goes_on_while_another_program_holds_its_results(self):
        trainer = self.start_long_run("--checkpoint-every", 1)
        holder = self.hold("run/metrics.csv", "run/best.h5")
        held = self.rows("run")
        wait_for(lambda: self.on_linux("inspect", "run/checkpoint.h5")["iterations"] > held + 5)
        self.assertEqual(self.rows("run"), held)
        holder.communicate()
        wait_for(lambda: self.rows("run") > held + 5)
        numbers = [int(row["iteration"]) for row in metrics("run")[: held + 5]]
        self.assertEqual(numbers, list(range(1, held + 6)))
        self.assertIsNone(trainer.poll())

    def test_results_that_are_held_to_the_end_are_mended_by_resuming(self):
        self.call("new", "guard")
        holder = self.run_beside(HOME / "hold.exe", "run/metrics.csv")
        self.addCleanup(holder.kill)
        train = ["train", *GUARD, "--out", "run", "--checkpoint-every", 1, "--iterations", 200]
        self.refused(train, "metrics.csv", "another program has it open", "--resume", status=1)
        holder.communicate()
        self.assertEqual(self.result("inspect", "run/checkpoint.h5")["iterations"], 200)
        self.assert_as_unbroken("run", more=0)

    def test_a_file_that_another_program_holds_is_left_whole(self):
        self.call("export", ROOT / "configs/pacesetter.fll", "-o", "pace.h5")
        before = snapshot(".")
        self.hold("pace.h5")
        arguments = ["export", FIXTURES / "v1/inputs/rival.fcl", "-o", "pace.h5"]
        self.refused(arguments, "pace.h5", "another program has it open", status=1)
        self.assertEqual(snapshot("."), before)


if __name__ == "__main__":
    unittest.main()
