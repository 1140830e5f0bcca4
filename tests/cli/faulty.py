"""For tests in which the machine or its device misbehaves, by way of faults.c."""

import os
import shutil
import subprocess
import tempfile

from support import ROOT, Case


class FaultyCase(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.mkdtemp(prefix="stampede-test-")
        cls.addClassCleanup(shutil.rmtree, folder)
        cls.shim = f"{folder}/faults.so"
        source = ROOT / "tests/cli/faults.c"
        subprocess.run(["cc", "-shared", "-fPIC", source, "-o", cls.shim, "-ldl"], check=True)

    def failing(self, **how):
        """An environment in which faults.c acts."""
        asan = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        told = {name: str(value) for name, value in how.items()}
        return {**os.environ, "LD_PRELOAD": self.shim, "ASAN_OPTIONS": asan, **told}
