#!/usr/bin/env python3
"""structure.py CUDA_BUILD checks that the headers are easy to navigate.

- ctags finds every function, with the options in .ctags.d/.
- A folder includes only from itself and the folders before it in LAYERS.
- Only types/platform.h and the ieee_ headers use the compiler's extensions or threads directly.
- No test or benchmark replaces a header by defining its include guard.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from jobs import ROOT, backend_flags, mp_flags

LIBRARY = ROOT / "include/tgblas"
LAYERS = ["types", "backend", "context", "pointer", "view", "ops", "mp"]


def name_of(path: Path) -> str:
    return path.relative_to(ROOT).as_posix()


def ctags(kinds: str) -> set[tuple[Path, str]]:
    """The file and the name of each tag of those kinds."""
    command = ["ctags", "-R", "-x", "--_xformat=%F %N", f"--kinds-C++={kinds}", "include"]
    lines = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    return {(ROOT / file, name) for file, name in (line.split(" ", 1) for line in lines)}


def compiled_functions(flags: list[str]) -> Iterator[tuple[Path, int, str]]:
    """The file, line and name of each function that gcc compiles from the library."""
    with tempfile.NamedTemporaryFile("r") as listing:
        command = ["gcc", "-std=c11", "-fsyntax-only", "-aux-info", listing.name, *flags]
        subprocess.check_call([*command, "-include", f"{LIBRARY}/mp.h", f"{ROOT}/.ci/empty.c"])
        # A definition is listed as: /* FILE:LINE:NF */ static int NAME (PARAMETERS);
        pattern = r"^/\* (\S+):(\d+):NF \*/ .*?(\w+) \((?!\*)"
        for file, line, name in re.findall(pattern, Path(listing.name).read_text(), re.MULTILINE):
            if (path := Path(file).resolve()).is_relative_to(LIBRARY):
                yield path, int(line), name


def untagged_functions(backends: dict[str, list[str]], headers: dict[Path, str]) -> Iterator[str]:
    functions = ctags("f")
    macros = {name for _, name in ctags("d")}
    for flags in (backends["host"], [*backends["cuda"], "-DTGBLAS_CUSOLVER"]):
        compiled = list(compiled_functions([f"-I{ROOT}/include", *mp_flags(), *flags]))
        if not compiled:
            yield f"gcc lists no function with {flags}"
        for path, line, name in compiled:
            # A function that is generated for each element type is found through its macro.
            generator = re.match(r"TGBLAS_ELEMENTS\((\w+)", headers[path].split("\n")[line - 1])
            if not (generator[1] in macros if generator else (path, name) in functions):
                yield f"{name_of(path)}:{line}: ctags does not find {name}; see .ctags.d/"
    # To gcc a kernel is a string.
    for path, text in headers.items():
        has_kernel = re.search(r'^ +extern "C" __global__', text, re.MULTILINE)
        if has_kernel and (path, "kernel") not in functions:
            yield f"{name_of(path)}: ctags does not find the kernel; see .ctags.d/"


def includes_of(path: Path, headers: dict[Path, str]) -> list[Path]:
    """The library's headers that this one includes, under any #if."""
    names = re.findall(r'^#include "(.+?)"', headers[path], re.MULTILINE)
    return [(path.parent / name).resolve() for name in names]


def layer_of(path: Path) -> str:
    return "types" if path == LIBRARY / "version.h" else path.relative_to(LIBRARY).parts[0]


def misordered_includes(headers: dict[Path, str]) -> Iterator[str]:
    for path in headers:
        if path.parent in (LIBRARY, LIBRARY.parent):
            continue
        if layer_of(path) not in LAYERS:
            yield f"{name_of(path)}: its folder is not in LAYERS"
            continue
        allowed = LAYERS[: LAYERS.index(layer_of(path)) + 1]
        for included in includes_of(path, headers):
            if layer_of(included) not in allowed:
                yield f"{name_of(path)}: includes {name_of(included)}, from a later layer"

    reached = [LIBRARY / "core.h"]
    for path in reached:
        for included in includes_of(path, headers):
            if layer_of(included) == "ops":
                yield f"{name_of(path)}: brings {name_of(included)} into core.h"
            elif included not in reached:
                reached.append(included)


def unportable_lines(headers: dict[Path, str]) -> Iterator[str]:
    pattern = r"__(builtin|attribute|atomic|asm|extension|typeof)_\w*|pthread[_.]|\b_Complex|GCC unroll|<sys/"
    for path, text in headers.items():
        if path.name in ("platform.h", "ieee_begin.h", "ieee_end.h"):
            continue
        code = re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)
        for found in re.finditer(pattern, code):
            yield f"{name_of(path)}: {found[0]} belongs in types/platform.h"


def forged_guards() -> Iterator[str]:
    """Looks for the form of a guard, so that one left over from a deleted header is found too."""
    pattern = r"(#\s*define\s+|-D)TGBLAS_\w+_H\b"
    found = subprocess.run(
        ["grep", "-rnIP", pattern, "tests", "bench"], cwd=ROOT, stdout=subprocess.PIPE, text=True
    )
    if found.returncode > 1:
        yield "grep cannot search tests/ and bench/"
    for line in found.stdout.splitlines():
        yield f"{line}: defines an include guard of the library"


def main() -> int:
    headers = {path: path.read_text() for path in sorted((ROOT / "include").rglob("*.h"))}
    problems = [
        *untagged_functions(backend_flags(Path(sys.argv[1])), headers),
        *misordered_includes(headers),
        *unportable_lines(headers),
        *forged_guards(),
    ]
    print(*dict.fromkeys(problems), sep="\n")
    print(f"{len(set(problems))} problems in the structure of {len(headers)} headers")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
