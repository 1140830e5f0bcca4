"""`stampede breed`, against a game that is only the documented folder and log."""

import random
import shutil
import signal
import struct
import time
import unittest
from pathlib import Path

import h5py
from samples import SAMPLES, all_kinds
from support import PACESETTER, Case, sets, snapshot, wait_for

FEW = sets("candidates=5", "segments=2", "mutation_rate=0.5")


def checksum(path):
    return struct.unpack("<I", Path(path).read_bytes()[8:12])[0]


def log_line(*fields):
    line = "".join(f"{field}," for field in fields)
    check = 2166136261
    for byte in line.encode():
        check = (check ^ byte) * 16777619 % 2**32
    return f"{line}{check:08x}\n"


def play(folder, line_end="\n"):
    """The youngest candidate scores best. Gives its file's bytes."""
    with h5py.File(f"{folder}/generation.h5") as file:
        tags = list(file["generation/tags"])
    log = Path(f"{folder}/scores-{checksum(f'{folder}/generation.h5'):08x}.log")
    with log.open("a", newline=line_end) as file:
        file.write("".join(log_line(tag, 2, tag * 0.25, 0.5) for tag in tags))
    return Path(f"{folder}/candidate-{max(tags)}.h5").read_bytes()


class Breed(Case):
    def ship(self, folder):
        Path(folder).mkdir(exist_ok=True)
        self.call("export", PACESETTER, "-o", f"{folder}/shipped.h5")

    def test_every_kind_is_bred_or_refused(self):
        for kind in all_kinds(self):
            with self.subTest(kind=kind):
                name, config, settings, _ = SAMPLES[kind][0]
                self.call(
                    "train", config, *settings, "--iterations", 1, "--out", name, "--backend", "c"
                )
                folder = Path(f"{name} in play")
                folder.mkdir()
                shutil.copy(f"{name}/best.h5", folder / "shipped.h5")
                once = ["breed", folder, "--once", *FEW]
                if kind in ("qtable", "tree"):
                    self.refused(once, kind, "no fixed list of genes")
                    continue
                self.assertEqual(self.result(*once)["generation"], 1)
                self.assertFalse(self.result(*once)["published"])
                best = play(folder)
                bred = self.result(*once)
                scores = [bred[f"{whose}_score"] for whose in ("champion", "mean", "shipped")]
                self.assertEqual((bred["generation"], scores), (2, [2, 1, 0]))
                self.assertEqual((folder / "champion.h5").read_bytes(), best)
                with h5py.File(folder / "shipped.h5") as one, h5py.File(
                    folder / "candidate-0.h5"
                ) as two:
                    for key in ("controller/answers/outputs", "scenario/config"):
                        self.assertEqual(bytes(one[key][()]), bytes(two[key][()]))
                self.assertNotEqual((folder / "candidate-0.h5").read_bytes(), best)

    def test_a_killed_breeder_ends_where_an_unbroken_one_does(self):
        chance = random.Random(1)
        for folder in ("whole", "broken"):
            self.ship(folder)
        for _ in range(8):
            self.call("breed", "whole", "--once", *FEW)
            before = set(Path("broken").iterdir())
            victim = self.start("breed", "broken", "--once", *FEW)
            wait_for(lambda: set(Path("broken").iterdir()) != before)  # noqa: B023
            time.sleep(chance.uniform(0, 0.01))
            victim.kill()
            victim.wait()
            self.call("breed", "broken", "--once", *FEW)
            self.assertEqual(snapshot("broken"), snapshot("whole"))
            play("whole")
            play("broken")

    def test_it_waits_for_a_game_and_then_keeps_breeding(self):
        Path("learned").mkdir()
        self.refused(["breed", "learned", "--once"], "shipped.h5", "Start a game")
        breeder = self.start("breed", "learned", *FEW)
        self.assertIn("waiting", breeder.stderr.readline())
        self.refused(["breed", "learned"], "another breeder")
        self.ship("learned")
        self.assertIn("generation 1 starts", breeder.stdout.readline())
        play("learned")
        self.assertIn("generation 2 is bred", breeder.stdout.readline())
        breeder.send_signal(signal.SIGINT)
        self.assertEqual(breeder.wait(), 130)

    def test_a_folder_that_is_made_again_is_still_one_breeders(self):
        self.ship("learned")
        breeder = self.start("breed", "learned", *FEW)
        self.assertIn("generation 1 starts", breeder.stdout.readline())
        Path("learned").rename("thrown away")
        self.assertIn("waiting", breeder.stderr.readline())
        self.ship("learned")
        self.assertIn("generation 1 starts", breeder.stdout.readline())
        self.refused(["breed", "learned", "--once"], "another breeder")

    def test_the_size_of_a_generation_may_change(self):
        self.ship("learned")
        for count in (64, 3, 7):
            self.call("breed", "learned", "--once", *FEW, *sets(f"candidates={count}", "elites=1"))
            self.assertEqual(len(list(Path("learned").glob("candidate-*"))), count)
            play("learned")

    def test_a_log_may_have_any_line_ends_and_a_bad_line_is_mentioned(self):
        self.ship("learned")
        once = ["breed", "learned", "--once", *FEW]
        self.call(*once)
        for line_end in ("\r\n", "\r"):
            play("learned", line_end)
            (log,) = Path("learned").glob("scores-*")
            log.write_bytes(log.read_bytes().rstrip())
            self.assertTrue(self.result(*once)["published"])
        Path(f"learned/scores-{checksum('learned/generation.h5'):08x}.log").write_text("0,2,1,1\n")
        self.assertIn("left out: 1", self.call(*once)[1])

    def test_bad_usage_is_refused(self):
        self.ship("learned")
        self.refused(["breed", "absent"], "absent", "stampede_play_open")
        self.refused(["breed", "learned/shipped.h5"], "no such folder")
        self.refused(["breed", "learned", "--json"], "--once")
        self.refused(["breed", "learned", *sets("segment=3")], "segments")
        self.refused(["breed", "learned", *sets("candidates=3")], "at least 4")
        self.refused(["breed", "learned", *sets("parents=16")], "at most 15")
        self.assertEqual(list(snapshot("learned")), ["shipped.h5"])


if __name__ == "__main__":
    unittest.main()
