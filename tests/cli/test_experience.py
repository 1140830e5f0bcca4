"""The GA's experience memory, and runs that stop at a target."""

import fcntl
import os
import time
import unittest
from pathlib import Path

import h5py
import numpy as np
from support import DIAL, FUZZY, SMALL, TwinCase, metrics, sets, wait_for
from test_vector import TRAIN, dataset, write_knobs

MEMORY = sets("learner.experience=new/memory.h5")


def remembered(name):
    return dataset(f"experience/{name}", "new/memory.h5")


class Experience(TwinCase):
    def setUp(self):
        super().setUp()
        write_knobs()

    def test_a_runs_best_seed_the_next(self):
        self.call(*TRAIN, *MEMORY)
        fitness = dataset("learner/fitness")
        self.assertEqual(remembered("fitness")[0], fitness.max())
        self.assertIn('"../../new/memory.h5"', Path("runs/knobs/config.yaml").read_text())
        genes, before = remembered("genes"), Path("new/memory.h5").read_bytes()
        self.call(*TRAIN, *MEMORY, "--resume")
        self.assertEqual(Path("new/memory.h5").read_bytes(), before)
        again = [
            *TRAIN,
            *MEMORY,
            "--iterations",
            1,
            "--overwrite",
            *sets("learner.experience_added=0"),
        ]
        self.assertIn(f"recalled {len(genes)} attempts", self.call(*again, "--seed", 2)[1])
        np.testing.assert_array_equal(dataset("learner/population")[-len(genes) :], genes)
        self.call(*again, *sets("controller.ranges.large=[7000, 8000]"))
        self.assertEqual(dataset("learner/population")[-1, 1], 7000)
        self.assertEqual(Path("new/memory.h5").read_bytes(), before)

    def test_fitness_ranks_attempts_only_within_a_world(self):
        one = [*TRAIN, *MEMORY, "--overwrite", *sets("learner.experience_added=1")]
        self.call(*one, *sets("learner.experience_recalled=0"))
        good = remembered("genes")[0]
        self.call(*one, "--iterations", 1, *sets("learner.experience_recalled=0", "max_ticks=2"))
        poor = remembered("genes")[0]
        self.assertEqual(len(set(remembered("worlds"))), 2)
        recall = [*one, "--iterations", 1, *sets("learner.experience_added=0")]
        for ticks, order in ((1, [good, poor]), (2, [poor, good])):
            self.call(*recall, *sets(f"max_ticks={ticks}"))
            np.testing.assert_array_equal(dataset("learner/population")[-2:], order)

    def test_a_world_keeps_its_fittest(self):
        many = sets(
            "learner.population=300",
            "learner.experience_added=200",
            "learner.experience_recalled=0",
        )
        seen = []
        for seed in (1, 2):
            self.call(*TRAIN, *MEMORY, *many, "--iterations", 1, "--overwrite", "--seed", seed)
            seen += list(dataset("learner/fitness"))
        self.assertEqual(list(remembered("fitness")), sorted(seen, reverse=True)[:256])

    def test_a_resume_is_exact_although_the_file_changes(self):
        self.call(*TRAIN, *MEMORY, "--iterations", 1, "--seed", 9, "--out", "first")
        wheel = sets(
            "learner.selection=roulette",
            "learner.roulette_doubling=0.1",
            "learner.random_parents=2",
        )
        train = [*TRAIN, *MEMORY, *wheel]
        whole = self.result(
            *train, "--iterations", 6, "--out", "whole", *sets("learner.experience_added=0")
        )
        for total in (1, 2, 3, 6):
            resumed = self.result(*train, "--iterations", total, "--resume")
            if total == 2:
                os.remove("new/memory.h5")
        self.assertEqual(resumed["digest"], whole["digest"])

    def test_runs_that_share_a_file_take_turns(self):
        os.mkdir("new")
        keys = sets("learner.experience_recalled=0", "iterations=1")
        with open("new/memory.h5.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            runs = [self.start(*TRAIN, *MEMORY, *keys, "--seed", n, "--out", n) for n in range(3)]
            wait_for(lambda: all(Path(f"{n}/best.h5").exists() for n in range(3)))
            time.sleep(0.1)
            self.assertFalse(Path("new/memory.h5").exists())
        self.assertEqual([run.wait() for run in runs], [0] * 3)
        self.assertEqual(len(remembered("genes")), 12)

    def test_other_files_are_refused_and_kept(self):
        self.call(*TRAIN, *MEMORY, "--iterations", 1, "--out", "first")
        whole = Path("new/memory.h5").read_bytes()
        self.refused(["train", DIAL, *MEMORY], "'kind: vector', and this run 'kind: mlp'")
        self.refused(["train", DIAL, *MEMORY, *sets("controller={kind: vector}")], "genes: 4")
        self.refused(["inspect", "new/memory.h5"], "is an experience file")
        source = Path("knobs.c").read_text()
        Path("knobs.c").write_text(source.replace("large", "huge"))
        self.refused([*TRAIN, *MEMORY], "controller/actions/names differs")
        Path("knobs.c").write_text(source)
        with h5py.File("new/memory.h5", "r+") as file:
            file["experience/genes"][0, 0] = np.nan
        edited = Path("new/memory.h5").read_bytes()
        for content in (edited, whole[:-9], b"my notes", b"", Path("first/best.h5").read_bytes()):
            Path("new/memory.h5").write_bytes(content)
            self.refused([*TRAIN, *MEMORY], "memory.h5", "not an experience file")
            self.assertEqual(Path("new/memory.h5").read_bytes(), content)
        self.assertFalse(Path("runs").exists())

    def test_it_serves_networks_and_rule_bases(self):
        for config, keys in ((DIAL, []), (FUZZY, SMALL)):
            train = ["train", config, *keys, "--iterations", 1, "--overwrite"]
            train += sets(f"learner.experience={config.stem}.h5")
            self.call(*train)
            self.assertIn("recalled 4 attempts", self.call(*train)[1])

    def test_a_run_stops_at_its_target_and_goes_on_to_a_higher_one(self):
        for kind, fine, key, column in (
            ("ga", "mutation_size=0.1", "learner.target_fitness", "best_return"),
            ("cma", "step_size=0.5", "validation.target_return", "champion_return"),
        ):
            learner = sets(f"learner.kind={kind}", f"learner.{fine}")
            train = [*TRAIN, *learner, "--out", kind, "--resume"]
            for target in (-0.05, -0.05, -0.005):
                resumed = self.result(*train, *sets(f"{key}={target}"))
                reached = [float(row[column]) >= target for row in metrics(kind)]
                self.assertEqual(reached, [False] * (resumed["iterations"] - 1) + [True])
            total = ["--iterations", resumed["iterations"]]
            whole = self.result(*TRAIN, *learner, "--overwrite", *total)
            self.assertEqual(whole["digest"], resumed["digest"])


if __name__ == "__main__":
    unittest.main()
