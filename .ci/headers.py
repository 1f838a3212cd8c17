#!/usr/bin/env python3
"""headers.py CUDA_BUILD compiles each header alone, as strict C11 and as C++17."""

import sys
from collections.abc import Iterator
from pathlib import Path

from jobs import ROOT, preprocessor_flags, run_all

WARNINGS = ["-pedantic-errors", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]
C = [["gcc", "-xc", "-std=c11"], ["clang", "-xc", "-std=c11"]]
CXX = [["g++", "-xc++", "-std=c++17"]]


def commands(header: Path, backends: dict[str, list[str]]) -> Iterator[list[str]]:
    only = [name for name in backends if f"/backend/{name}/" in header.as_posix()]
    compilers = (
        C if header.name.endswith("_c.h") else CXX if header.name.endswith("_cxx.h") else C + CXX
    )
    for backend in only or backends:
        for compiler in compilers:
            yield [
                *compiler,
                *WARNINGS,
                *backends[backend],
                f"-I{ROOT}/include",
                "-fsyntax-only",
                "-include",
                str(header),
                f"{ROOT}/.ci/empty.c",
            ]


def main() -> int:
    cuda = preprocessor_flags(Path(sys.argv[1]))[ROOT / "scripts/cuda/if_gpu.c"]
    backends = {"host": ["-DTGBLAS_HOST"], "cuda": [f for f in cuda if f.startswith("-isystem")]}
    headers = sorted((ROOT / "include").rglob("*.h"))
    return run_all([command for header in headers for command in commands(header, backends)])


if __name__ == "__main__":
    sys.exit(main())
