"""The critic stops a run that is good enough, or hopeless, and changes nothing else."""

import unittest

from support import DIAL, TwinCase, metrics, sets

TRAIN = ["train", DIAL, "--iterations", 200]
HOPELESS = sets("learner.population=2", "learner.mutation_rate=0", "critic.success_rate=0.9")


def tries(folder):
    rows = [row for row in metrics(folder) if row["critic_success_rate"]]
    return {int(row["iteration"]): float(row["critic_success_rate"]) for row in rows}


class Critic(TwinCase):
    def test_it_stops_at_the_first_try_that_passes(self):
        critic = sets("critic={success_rate: 0.95, every: 2}", "learner.population=8")
        for seed in (1, 2, 3):
            trained = self.result(*TRAIN, *critic, "--seed", seed, "--overwrite")
            self.assertEqual(trained["critic"], "passed")
            rates = tries("runs/dial")
            self.assertEqual(list(rates), [*range(2, trained["iterations"] + 1, 2)])
            *failed, last = rates.values()
            self.assertTrue(failed and max(failed) < 0.95 <= last, rates)
            self.assertAlmostEqual(
                self.result("eval", "runs/dial")["success_rate"], last, delta=0.02
            )
            self.assertEqual(
                self.result("inspect", "runs/dial")["iterations"], trained["iterations"]
            )

    def test_it_gives_up_and_can_be_given_more_tries(self):
        for allowed in (3, 3, 5):
            trained = self.result(*TRAIN, *HOPELESS, *sets(f"critic.tries={allowed}"), "--resume")
            self.assertEqual((trained["critic"], trained["iterations"]), ("gave_up", 10 * allowed))
        # The champion never changes here, so only new episodes can make the tries differ.
        self.assertGreater(len(set(tries("runs/dial").values())), 2)
        out, _ = self.call(*TRAIN, *HOPELESS, "--iterations", 55, "--resume")
        self.assertIn("critic: undecided", out)

    def test_it_leaves_the_digest_alone(self):
        watched = self.result(*TRAIN, *sets("critic.success_rate=0.95"))
        plain = self.result("train", DIAL, "--iterations", watched["iterations"], "--overwrite")
        self.assertIsNone(plain["critic"])
        self.assertEqual(plain["digest"], watched["digest"])


if __name__ == "__main__":
    unittest.main()
