"""Runs one test file. Its status is ctest's "skipped" if none of it ran, or if a case lacked
something that it needs. Cases of the full tier are left out of the quick one, and do not count."""

import sys
import unittest
from pathlib import Path

from support import NOT_IN_TIER

SKIPPED = 77

result = unittest.main(Path(sys.argv[1]).stem, argv=sys.argv[:1], exit=False).result
lacking = [(case, reason) for case, reason in result.skipped if reason != NOT_IN_TIER]
for case, reason in lacking:
    print(f"could not run {case}: {reason}")
if not result.wasSuccessful():
    sys.exit(1)
sys.exit(SKIPPED if lacking or len(result.skipped) == result.testsRun else 0)
