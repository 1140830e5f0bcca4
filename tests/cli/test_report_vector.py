"""What the report says of a controller that reads no sense."""

import unittest

from support import DIAL, Case
from test_report import TWIN, page_data


class VectorReport(Case):
    def test_every_sense_is_marked_as_not_used(self):
        self.call("train", DIAL, "--set=controller={kind: vector}", "--iterations=1", *TWIN)
        self.call("report", "runs/dial", "--baseline", "runs/dial", "--episodes=3", *TWIN)
        plots = page_data()["runs"][0]["replays"][0]["plots"]
        unused = {plot["name"]: plot.get("unused") for plot in plots if plot["group"] == "sense"}
        self.assertEqual(unused, {"target": True})


if __name__ == "__main__":
    unittest.main()
