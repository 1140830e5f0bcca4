"""A run's champion as a game has it: exported, and loaded by the runtime's shared library."""

import ctypes
import subprocess
import sys
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from program import ROOT, stampede

Floats: TypeAlias = NDArray[np.float32]


class Controller:
    def __init__(self, run: Path, scratch: Path) -> None:
        file = scratch / "exported.h5"
        stampede("export", run, "-o", file)
        build = ["cmake", "--build", f"{ROOT}/build", "--target", "stampede_runtime_shared"]
        subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
        self.library = ctypes.CDLL(f"{ROOT}/build/host/runtime/libstampede_runtime.so")
        self.handle = ctypes.c_void_p()
        error = ctypes.create_string_buffer(2048)
        if self.library.stampede_load(bytes(file), None, ctypes.byref(self.handle), error) != 0:
            sys.exit(error.value.decode())
        self.memory_count: int = self.library.stampede_memory_count(self.handle)
        self.decision_ticks: int = self.library.stampede_decision_ticks(self.handle)

    def act(self, senses: Floats, memory: Floats | None = None) -> Floats:
        """Each array has a row for each character."""
        shape = len(senses), self.library.stampede_action_count(self.handle)
        actions = np.zeros(shape, np.float32)
        kept = None if memory is None else memory.ctypes
        count = ctypes.c_size_t(len(senses))
        self.library.stampede_act_batch(self.handle, count, senses.ctypes, kept, actions.ctypes)
        return actions
