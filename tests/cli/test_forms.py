"""A GPU's forms of a rollout give the twin's bits, and devices that fall short are dealt with."""

import os
import unittest
from pathlib import Path

import h5py
from corridor import NETWORK
from faulty import FaultyCase
from support import DIAL, HERD, ROOT, RUNNER, TWIN, full_only, full_or_sanitized, sets

TINY = sets("learner.population=5", "learner.episodes=7", "validation.episodes=9", "check=false")
RECALL = ROOT / "tests/tasks/recall.yaml"

# Its state is more than a GPU's local memory or stack holds, but within the limit.
LARGE_TASK = """#include <stampede/task.h>
STAMPEDE_SEATS(2, 2, 2);
struct stampede_senses { STAMPEDE_SENSE(other, -9, 9); };
struct stampede_actions { STAMPEDE_ACTION(push, -1, 1); };
struct stampede_state { float trail[5000]; };
STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->trail[0] = stampede_random(episode, 0, -1, 1);
}
STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    senses->other = stampede_seat_at(episode, 1 - episode->seat).trail[episode->tick * 700];
}
STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    return me->trail[episode->tick * 700 + 700] = me->trail[episode->tick * 700] + actions->push;
}
STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    return me->trail[4200] > 0;
}
"""


class Forms(FaultyCase):
    def train(self, config, *more, **options):
        arguments = ("train", config, "--iterations", 2, "--out", "run", "--overwrite", *more)
        return self.result(*arguments, **options)["digest"]

    def check_form(self, form, config, *settings):
        """Short launches make every form save its teams, and take them up again."""
        with self.subTest(form=form, config=config.name, settings=settings):
            shown = {**os.environ, "STAMPEDE_KERNEL_FILE": "kernel"}
            got = self.train(config, *settings, "--form", form, "--launch-ticks", 5, env=shown)
            self.assertEqual(got, self.train(config, *settings, *TWIN))
            mark = "#define CREWS 1" if form.startswith("seat") else "#define TILES 1"
            self.assertIn(mark, Path("kernel").read_text())

    def test_a_work_item_for_each_seat(self):
        self.check_form("seat", HERD, *TINY, *sets("seats=40", "max_ticks=12"))

    def test_tiled_layers_with_memory_held_actions_and_ragged_widths(self):
        network = ["hidden=[37, 18]", "activation=tanh", "decision_ticks=2"]
        self.check_form("tile", RECALL, *TINY, *sets(*(f"controller.{key}" for key in network)))

    @full_only
    def test_opponents_and_exploring(self):
        self.check_form("seat-8x24,seat-16x48", RUNNER, *TINY)
        wide = sets("controller.hidden=[64, 64]", "learner.episodes=40")
        self.check_form("tile", RUNNER, *TINY, *wide)
        for form in ("seat", "tile"):
            self.check_form(form, NETWORK, *sets("check=false"))
        # So few episodes that most items of a group only help with the network.
        few = "learner={kind: qnet, episodes: 4, copies: 1, updates: 1}", "validation.episodes=4"
        self.check_form("tile", ROOT / "configs/runner-qnet.yaml", *sets(*few))

    @full_or_sanitized
    def test_a_gpu_times_its_forms_once(self):
        cache = Path("cache").resolve()
        pocl = os.environ.get("POCL_CACHE_DIR", Path.home() / ".cache/pocl/kcache")
        gpu = self.failing(AS_GPU=1, XDG_CACHE_HOME=cache, POCL_CACHE_DIR=pocl)
        wanted = self.train(NETWORK, *TWIN)
        self.assertEqual(self.train(NETWORK, env=gpu), wanted)
        remembered = {path: path.stat().st_mtime_ns for path in cache.glob("stampede/form-*")}
        self.assertTrue(remembered)
        self.assertEqual(self.train(NETWORK, env=gpu), wanted)
        again = {path: path.stat().st_mtime_ns for path in cache.glob("stampede/form-*")}
        self.assertEqual(again, remembered)

    @full_only
    def test_a_state_too_large_for_a_gpus_stack_lies_in_global_memory(self):
        Path("large.c").write_text(LARGE_TASK)
        Path("large.yaml").write_text("task: large.c\nseats: 2\nmax_ticks: 6\n")
        gpu = self.failing(AS_GPU=1, STAMPEDE_KERNEL_FILE="kernel")
        got = self.train("large.yaml", *TINY, "--launch-ticks", 4, env=gpu)
        self.assertEqual(got, self.train("large.yaml", *TINY, *TWIN))
        self.assertIn("#define STAMPEDE_TEAM __global", Path("kernel").read_text())

    def test_an_unknown_form_is_refused(self):
        self.refused(["train", DIAL, "--form", "episode,tiles-8x32"], "--form", "'tile'")

    def test_a_limit_of_the_device_is_named(self):
        self.train(DIAL, env=self.failing())  # so that the self-test is not what fails
        logs = {
            "ptxas error : File uses too much global constant data": "KiB of constant memory",
            "ptxas error : Entry function uses too much shared data": "KiB of local memory",
            "error: stack frame size (131112) exceeds limit (131056)": "too little stack",
        }
        for log, limit in logs.items():
            train = ["train", DIAL, "--out", "other"]
            said = self.refused(train, limit, env=self.failing(BUILD_LOG=log))
            self.assertNotIn("does not compile", said)

    def test_division_in_software_gives_the_same_bits(self):
        rough = self.failing(ROUGH_DIVISION=1)
        self.assertIn("passed, with division in software", self.call("devices", env=rough)[0])
        wanted = self.train(RUNNER, *TINY, *TWIN)
        self.assertEqual(self.train(RUNNER, *TINY, "--lanes", 1, env=rough), wanted)

    def test_an_inexact_device_is_refused_though_it_has_passed_before(self):
        self.train(DIAL)
        sloppy = {**os.environ, "POCL_EXTRA_BUILD_FLAGS": "-cl-fast-relaxed-math"}
        train = ["train", DIAL, "--out", "sloppy", "--lanes", 1]
        self.refused(train, "known answers", "--allow-inexact", status=1, env=sloppy)
        self.call(*train, "--iterations", 1, "--allow-inexact", env=sloppy)
        self.call(*train[:4], *TWIN, "--iterations", 2, "--resume")
        self.assertTrue(self.result("inspect", "sloppy")["inexact_device"])
        with h5py.File("run/best.h5") as exact:
            self.assertNotIn("inexact_device", exact["champion"])


if __name__ == "__main__":
    unittest.main()
