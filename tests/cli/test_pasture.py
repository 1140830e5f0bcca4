"""The example game: it learns while it is played, reloads its controller, and draws itself."""

import os
import subprocess
import unittest
from pathlib import Path

from pasture import HEADLESS, ROUND_S, RULES, Game, compare, mean
from support import Case, full_only, wait_for

WINDOW = HEADLESS.with_name("pasture")


class Pasture(Case):
    def export_lazy_sheep(self):
        Path("lazy.fll").write_text(RULES.read_text().replace("top Constant 1", "top Constant 0.1"))
        self.call("export", "lazy.fll", "-o", "sheep.h5")

    @full_only
    def test_the_flock_improves_and_recovers_when_winter_comes(self):
        runs = [compare(".", seed, 55) for seed in (1, 2, 3)]

        def reward(season, flock, first=-5, end=None):
            return mean([each for run in runs for each in run[season][flock][first:end]])

        self.assertGreater(reward("summer", "learning"), 1.04 * reward("summer", "shipped"))
        # Summer's habits are bad ones on ice, and the flock unlearns them.
        self.assertLess(reward("winter", "frozen"), reward("winter", "shipped"))
        self.assertGreater(reward("winter", "learning"), 1.05 * reward("winter", "frozen"))
        self.assertGreater(reward("winter", "learning"), 1.05 * reward("winter", "learning", 0, 2))
        self.assertGreater(reward("winter", "learning"), 0.95 * reward("winter", "shipped"))

    def test_a_killed_game_continues_and_can_forget(self):
        self.call("export", RULES, "-o", "sheep.h5")
        for generation in range(4):
            with Game(generation, "sheep.h5", "learned") as game:
                self.assertEqual(game.tell(ROUND_S)["generation"], generation)
                game.kill()
            self.call("breed", "learned", "--once")
        with Game(1, "sheep.h5", "learned") as game, Game(1, "sheep.h5") as plain:
            self.assertEqual(game.tell(0)["generation"], 4)
            self.assertEqual(game.tell("forget")["generation"], 0)
            self.assertEqual(game.tell(3), plain.tell(3))

    def test_a_reload_takes_a_good_file_and_survives_a_bad_one(self):
        self.call("export", RULES, "-o", "sheep.h5")
        with Game(1, "sheep.h5", "learned", stderr=subprocess.PIPE) as game:
            Path("sheep.h5").write_text("half a file")
            game.tell("reload")
            self.assertIn("sheep.h5", game.stderr.readline())
            brisk = game.tell(5)["reward_mps"]
            os.remove("sheep.h5")
            self.export_lazy_sheep()
            game.tell("reload")
            self.assertLess(game.tell(5)["reward_mps"], brisk / 2)

    @unittest.skipUnless(WINDOW.exists(), "SDL2 is not installed")
    def test_the_window_saves_a_picture_and_notices_a_new_controller(self):
        self.call("export", RULES, "-o", "sheep.h5")
        options = {"env": {**os.environ, "SDL_VIDEODRIVER": "dummy"}, "text": True}
        self.shell(WINDOW, "sheep.h5", "first", 2, env=options["env"])
        picture = Path("pasture.bmp").read_bytes()
        self.assertGreater(picture.count(bytes.fromhex("f4fdff")), 500 * 30)  # wool
        with subprocess.Popen(
            [WINDOW, "sheep.h5", "second"], stderr=subprocess.PIPE, **options
        ) as window:
            self.addCleanup(window.kill)
            wait_for(Path("second/shipped.h5").exists)
            self.export_lazy_sheep()
            self.assertTrue(any("reloaded" in line for line in window.stderr))
            window.terminate()
        self.assertEqual(window.returncode, 0)


if __name__ == "__main__":
    unittest.main()
