"""Checks the shape of host/: its layers, its modules, the size of its folders, and its one door to
the operating system."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

# Each may include only those before it.
LAYERS = """runtime plugins base config store formats rules device controllers task engine trial
    learners train fit export cast breeder mine check report cli""".split()
MOST_FILES = 30
ISO_C = """assert ctype errno fenv float inttypes limits locale math setjmp signal stdalign stdarg
    stdatomic stdbool stddef stdint stdio stdlib string time""".split()
LIBRARIES = "CL/cl gdextension_interface hdf5 immintrin jansson mpi omp xxhash yaml".split()
# What POSIX adds to ISO C's own headers.
POSIX_NAMES = re.compile(
    r"\b(PATH_MAX|M_PI\w*|off_t|pid_t|(clock_gettime|fdopen|fileno|fmemopen|getline"
    r"|gmtime_r|kill|localtime_r|mk[ds]temp|nanosleep|open_memstream|popen|realpath|setenv"
    r"|sigaction|strn?casecmp|strn?dup|strnlen|strsep|strsignal|strtok_r|uselocale)(?=\())\b"
)
DEFINITION = re.compile(
    r"^(?!static|typedef|STAMPEDE_)\w[\w *]*?[ *](\w+)(?:\([^;{]*\) \{|(?:\[\w*\])? =)", re.M
)
NOT_CODE = re.compile(r"""//.*|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'""")


def sources(*folders: str) -> list[Path]:
    found = (path for folder in folders for path in Path(folder).rglob("*"))
    return sorted(path for path in found if path.suffix in (".c", ".h", ".cl"))


def code(path: Path) -> str:
    return NOT_CODE.sub("", path.read_text())


def words(path: Path) -> set[str]:
    return set(re.findall(r"(?<![.>\w])\w+", code(path)))


def includes(path: Path) -> list[Path]:
    return [Path(name) for name in re.findall(r'^#include "(host/.*)"', path.read_text(), re.M)]


def crowded_folders() -> Iterator[str]:
    sizes = Counter(path.parent for path in Path("host").rglob("*") if path.is_file())
    for folder, size in sizes.items():
        if size > MOST_FILES:
            yield f"{folder}: {size} files, and the limit is {MOST_FILES}"


def upward_includes() -> Iterator[str]:
    for path in sources("host", "kernels", "include"):
        layer = LAYERS.index(path.parts[1]) if path.parts[0] == "host" else -1
        for header in includes(path):
            if LAYERS.index(header.parts[1]) > layer:
                yield f"{path}: includes {header}, from a higher layer"


def module_of(source: Path, names: list[str]) -> Path:
    """A folder inside a layer is one module. So is a header, with the sources it declares."""
    if len(source.parts) > 3:
        return Path(*source.parts[:3])
    headers = [source.with_suffix(".h"), *includes(source)]
    for header in (each for each in headers if each.parent == source.parent and each.exists()):
        if words(header) & set(names):
            return header
    return source


def circles() -> Iterator[str]:
    """Sources may call round in a circle only within one module."""
    texts = [path for path in sources("host") if path.suffix == ".c"]
    defined = {path: DEFINITION.findall(code(path)) for path in texts}
    homes = {(path.parts[1], name): path for path in texts for name in defined[path]}
    uses: dict[Path, set[Path]] = {}
    for path in texts:
        used = words(path) | {f"{row}_kind" for row in re.findall(r"\bROW\((\w+)", code(path))}
        uses[path] = {homes[key] for name in used if (key := (path.parts[1], name)) in homes}
    reaches = {path: set(used) for path, used in uses.items()}
    for middle in texts:
        for reached in reaches.values():
            if middle in reached:
                reached |= reaches[middle]
    for path in texts:
        for other in sorted(each for each in uses[path] if path in reaches[each]):
            if module_of(path, defined[path]) != module_of(other, defined[other]):
                yield f"{path}: uses {other}, which leads back to it"


def system_calls() -> Iterator[str]:
    for path in sources("host", "bench/cases"):
        if path.match("host/base/os*.c") or path.match("host/runtime/*"):
            continue
        text = path.read_text()
        for header in re.findall(r"^#include <(?!stampede/)(.*)\.h>", text, re.M):
            if header not in ISO_C + LIBRARIES:
                yield f"{path}: includes <{header}.h>; use host/base/os.h"
        for name in sorted({found[0] for found in POSIX_NAMES.finditer(code(path))}):
            yield f"{path}: {name} is not ISO C; see host/base/os.h"


if __name__ == "__main__":
    checks = (crowded_folders, upward_includes, circles, system_calls)
    sys.exit("\n".join(fault for check in checks for fault in check()) or None)
