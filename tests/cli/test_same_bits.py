"""One seed gives one result, however the work is divided and wherever it stops."""

import shutil
import unittest

from corridor import NETWORK, TABLE
from support import (
    DIAL,
    FULL,
    FUZZY,
    HERD,
    ROOT,
    RUNNER,
    SANITIZED,
    SMALL,
    TWIN,
    Case,
    TwinCase,
    full_only,
    metrics,
    sets,
    snapshot,
    tier,
)

WAYS = [
    *(["--lanes", lanes] for lanes in tier([1, 16], [1, 2, 4, 8, 16])),
    *(["--threads", threads] for threads in (1, 3)),
    *(["--launch-ticks", ticks] for ticks in (1, 37, 1000000)),
    ["--lanes", 1, "--launch-ticks", 11, "--batch-mib", 1],
    ["--backend", "c"],
    ["--backend", "c", "--threads", 1, "--launch-ticks", 5],
]

OTHER_FORMS = [TWIN, *tier([], [["--lanes", 1]])]
FEWER_WAYS = [["--lanes", 1, "--launch-ticks", 7], ["--threads", 1], ["--backend", "c"]]
SMALL_TABLE = sets("learner.episodes=3000", "learner.count_visits=true", "validation.episodes=50")
SMALL_NETWORKS = sets(
    "learner.episodes=21",
    "learner.self_play=0.3",
    "learner.updates=30",
    "learner.batch=50",
    "learner.replay=2000",
    "learner.target_every=40",
    "learner.sizes=[5, 32]",
    "validation.episodes=50",
)
Q_RUNNERS = [
    (ROOT / "configs/runner-qtable.yaml", SMALL_TABLE),
    (ROOT / "configs/runner-qnet.yaml", SMALL_NETWORKS),
]
Q_CORRIDORS = [(TABLE, []), (NETWORK, [])]

SEARCHES = [
    (
        RUNNER,
        sets(f"learner={{kind: {kind}, population: 600, episodes: 3}}", "validation.episodes=50"),
    )
    for kind in ("es", "cma")
]


def without_seconds(rows):
    return [{key: value for key, value in row.items() if key != "seconds"} for row in rows]


class SameBits(Case):
    def check_ways(self, config, settings, ways):
        def digests(way):
            trained = self.result("train", config, *settings, "--out", "run", "--overwrite", *way)
            judged = self.result("eval", "run", "--episodes", 6000, *way)
            return trained["digest"], trained["steps"], judged, snapshot("run")["best.h5"]

        wanted = digests([])
        for way in ways:
            with self.subTest(way=way):
                self.assertEqual(digests(way), wanted)
        return wanted[0]

    def test_a_network_trains_the_same_every_way(self):
        digest = self.check_ways(RUNNER, [*SMALL, "--iterations", 6], WAYS)
        other = self.result("train", RUNNER, *SMALL, "--iterations", 6, "--seed", 2)
        self.assertNotEqual(other["digest"], digest)

    def test_a_generation_that_is_bred_in_slices_is_the_same(self):
        """With one lane, as on a GPU, the host breeds each batch while the one before plays."""
        large = [*SMALL, *sets("learner.population=700", "learner.episodes=4"), "--iterations", 3]
        self.check_ways(RUNNER, large, [["--lanes", 1, "--batch-mib", 1]])

    def test_a_rule_base_trains_the_same_every_way(self):
        self.check_ways(FUZZY, [*SMALL, "--iterations", 3], OTHER_FORMS)

    @full_only
    def test_the_oval_and_binned_senses_train_the_same_every_way(self):
        changes = ["--set", "parameters.oval=true", "--set", "controller.one_hot=gap_m"]
        self.check_ways(RUNNER, [*SMALL, *changes, "--iterations", 3], OTHER_FORMS)

    def test_a_users_task_trains_the_same_every_way(self):
        self.check_ways(HERD, [], OTHER_FORMS)

    def test_the_q_learners_train_the_same_every_way(self):
        for config, settings in tier(Q_CORRIDORS, Q_RUNNERS):
            self.check_ways(config, [*settings, "--iterations", 5], FEWER_WAYS)

    @full_only
    def test_the_q_learners_train_the_same_in_any_number_of_lanes(self):
        for config in (TABLE, NETWORK):
            self.check_ways(config, ["--iterations", 3], [["--lanes", 2], ["--lanes", 16]])

    def test_the_searches_train_the_same_every_way(self):
        ways = [["--lanes", 1, "--batch-mib", 1], ["--backend", "c", "--threads", 1]]
        for config, settings in SEARCHES:
            self.check_ways(config, [*settings, "--iterations", 3], ways)

    def test_ten_iterations_and_ten_more_are_twenty(self):
        whole = self.result("train", RUNNER, *SMALL, "--iterations", 20, "--out", "whole")
        half = self.result("train", RUNNER, *SMALL, "--iterations", 10, "--out", "parts")
        resumed = self.result(
            "train", RUNNER, *SMALL, "--iterations", 20, "--out", "parts", "--resume", "--lanes", 1
        )
        self.assertNotEqual(half["digest"], whole["digest"])
        for key in ("digest", "steps", "iterations"):
            self.assertEqual(resumed[key], whole[key])
        self.assertEqual(snapshot("parts")["best.h5"], snapshot("whole")["best.h5"])
        self.assertEqual(without_seconds(metrics("parts")), without_seconds(metrics("whole")))


class Resumed(TwinCase):
    def test_resuming_after_every_iteration_changes_nothing(self):
        growing = (NETWORK, sets("controller.hidden=4", "learner.grow_every=2"))
        q_learners = Q_RUNNERS if FULL or SANITIZED else Q_CORRIDORS
        for config, settings in ((DIAL, []), (FUZZY, SMALL), *q_learners, *SEARCHES, growing):
            train = ["train", config, *settings, "--iterations"]
            whole = self.result(*train, 6, "--out", "whole", "--overwrite")
            shutil.rmtree("runs", ignore_errors=True)
            for total in (1, 2, 3, 4, 5, 6, 6, 2):
                resumed = self.result(*train, total, "--resume")
            self.assertEqual(resumed["digest"], whole["digest"])
            rows = metrics(resumed["out"])
            self.assertEqual([row["iteration"] for row in rows], list("123456"))


if __name__ == "__main__":
    unittest.main()
